package dev.twinwire.micrometer;

import java.util.List;

/**
 * How one statistic appears as a meter. Names are a promise to dashboards, so they are written out.
 *
 * @param statistic its key in the statistics' map
 * @param name what follows the prefix
 * @param grows whether it is a counter, and not a gauge
 */
record Metric(String statistic, String name, boolean grows, String description) {
  static final List<Metric> ALL =
      List.of(
          counter("messagesSent", "messages.sent", "Messages, calls and replies sent"),
          counter("messagesReceived", "messages.received", "Messages, calls and replies received"),
          counter("bytesSent", "sent", "Payload sent or written"),
          counter("bytesReceived", "received", "Payload received or read"),
          counter("bytesCopied", "copied", "Payload that the CPU has copied"),
          counter("fallbacks", "fallbacks", "Connects that missed their best path"),
          counter("creditStalls", "credit.stalls", "Waits for a peer's credits"),
          counter("workRequests", "work.posted", "Work requests posted"),
          counter("cacheHits", "cache.hits", "Registrations found in the cache"),
          counter("cacheMisses", "cache.misses", "Registrations not found in the cache"),
          counter("cacheEvictions", "cache.evictions", "Registrations given up to make room"),
          gauge("endpoints", "endpoints", "Connections"),
          gauge("pendingCalls", "calls.pending", "Own calls that have not ended"),
          gauge("openCalls", "calls.open", "Peers' calls that are being served"),
          gauge("queuedSends", "sends.queued", "Outgoing requests that have yet to leave"),
          gauge("pendingReceives", "receives.pending", "Receives that wait for a message"),
          gauge("outstandingWork", "work.outstanding", "Work requests at the device"),
          gauge(
              "waitingRequests", "requests.waiting", "Requests that wait for room or a connection"),
          gauge("liveRequests", "requests.live", "Requests whose callback has not run"),
          gauge("unexpectedMessages", "messages.unexpected", "Messages that wait for a receive"),
          gauge("unexpectedBytes", "memory.unexpected", "Payload that waits for a receive"),
          gauge("pinnedBytes", "memory.pinned", "Memory that registrations pin"),
          gauge("bufferBytes", "memory.buffers", "Memory in pools and unexpected messages"),
          gauge("liveBuffers", "buffers.live", "Buffers allocated and not freed"),
          gauge("regions", "regions", "Registered regions"),
          gauge("cacheEntries", "cache.entries", "Registrations in the cache"));

  boolean isInBytes() {
    return statistic.startsWith("bytes") || statistic.endsWith("Bytes");
  }

  private static Metric counter(String statistic, String name, String description) {
    return new Metric(statistic, name, true, description);
  }

  private static Metric gauge(String statistic, String name, String description) {
    return new Metric(statistic, name, false, description);
  }
}
