package dev.twinwire.core.stats;

import dev.twinwire.EndpointStatistics;
import dev.twinwire.Statistics;
import dev.twinwire.Status;
import java.util.Collections;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.Map;

/** A copy of the counters. */
final class Snapshot implements Statistics, EndpointStatistics {
  private final Map<Counter, Long> values = new EnumMap<>(Counter.class);

  private final Map<Status, Long> failures;

  Snapshot(Map<Counter, Long> read, Map<Status, Long> failures, boolean ofEndpoint) {
    this.failures = failures;
    for (Counter counter : Counter.values()) {
      if (!ofEndpoint || counter.isPerEndpoint()) {
        values.put(counter, read.getOrDefault(counter, 0L));
      }
    }
  }

  @Override
  public long pinnedBytes() {
    return get(Counter.PINNED_BYTES);
  }

  @Override
  public long bufferBytes() {
    return get(Counter.BUFFER_BYTES);
  }

  @Override
  public long regions() {
    return get(Counter.REGIONS);
  }

  @Override
  public long liveBuffers() {
    return get(Counter.LIVE_BUFFERS);
  }

  @Override
  public long liveRequests() {
    return get(Counter.LIVE_REQUESTS);
  }

  @Override
  public long endpoints() {
    return get(Counter.ENDPOINTS);
  }

  @Override
  public long cacheEntries() {
    return get(Counter.CACHE_ENTRIES);
  }

  @Override
  public long cacheHits() {
    return get(Counter.CACHE_HITS);
  }

  @Override
  public long cacheMisses() {
    return get(Counter.CACHE_MISSES);
  }

  @Override
  public long cacheEvictions() {
    return get(Counter.CACHE_EVICTIONS);
  }

  @Override
  public long unexpectedMessages() {
    return get(Counter.UNEXPECTED_MESSAGES);
  }

  @Override
  public long unexpectedBytes() {
    return get(Counter.UNEXPECTED_BYTES);
  }

  @Override
  public long creditStalls() {
    return get(Counter.CREDIT_STALLS);
  }

  @Override
  public long bytesCopied() {
    return get(Counter.BYTES_COPIED);
  }

  @Override
  public long messagesSent() {
    return get(Counter.MESSAGES_SENT);
  }

  @Override
  public long messagesReceived() {
    return get(Counter.MESSAGES_RECEIVED);
  }

  @Override
  public long workRequests() {
    return get(Counter.WORK_REQUESTS);
  }

  @Override
  public long bytesSent() {
    return get(Counter.BYTES_SENT);
  }

  @Override
  public long bytesReceived() {
    return get(Counter.BYTES_RECEIVED);
  }

  @Override
  public long failures() {
    return get(Counter.FAILURES);
  }

  @Override
  public long fallbacks() {
    return get(Counter.FALLBACKS);
  }

  @Override
  public long pendingCalls() {
    return get(Counter.PENDING_CALLS);
  }

  @Override
  public long openCalls() {
    return get(Counter.OPEN_CALLS);
  }

  @Override
  public long queuedSends() {
    return get(Counter.QUEUED_SENDS);
  }

  @Override
  public long pendingReceives() {
    return get(Counter.PENDING_RECEIVES);
  }

  @Override
  public long outstandingWork() {
    return get(Counter.OUTSTANDING_WORK);
  }

  @Override
  public long waitingRequests() {
    return get(Counter.WAITING_REQUESTS);
  }

  @Override
  public Map<Status, Long> failuresByStatus() {
    return failures;
  }

  @Override
  public Map<String, Long> toMap() {
    Map<String, Long> named = new LinkedHashMap<>();
    values.forEach((counter, value) -> named.put(counter.methodName(), value));
    return Collections.unmodifiableMap(named);
  }

  @Override
  public String toString() {
    return toMap().toString();
  }

  private long get(Counter counter) {
    return values.getOrDefault(counter, 0L);
  }
}
