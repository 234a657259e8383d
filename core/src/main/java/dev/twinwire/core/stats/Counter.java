package dev.twinwire.core.stats;

import dev.twinwire.Statistics;
import java.util.Locale;

/** What {@link Statistics} reports; each is named after its method there. */
public enum Counter {
  PINNED_BYTES,
  BUFFER_BYTES,
  REGIONS,
  LIVE_BUFFERS,
  LIVE_REQUESTS,
  ENDPOINTS,
  CACHE_ENTRIES,
  CACHE_HITS,
  CACHE_MISSES,
  CACHE_EVICTIONS,
  UNEXPECTED_MESSAGES,
  UNEXPECTED_BYTES,
  CREDIT_STALLS,
  BYTES_COPIED,
  MESSAGES_SENT,
  MESSAGES_RECEIVED,
  WORK_REQUESTS,
  BYTES_SENT,
  BYTES_RECEIVED,
  FAILURES,
  FALLBACKS,
  PENDING_CALLS,
  OPEN_CALLS,
  QUEUED_SENDS,
  PENDING_RECEIVES,
  OUTSTANDING_WORK,
  WAITING_REQUESTS;

  /** Returns whether {@link dev.twinwire.EndpointStatistics} has it too. */
  boolean isPerEndpoint() {
    return switch (this) {
      case MESSAGES_SENT,
          MESSAGES_RECEIVED,
          BYTES_SENT,
          BYTES_RECEIVED,
          FAILURES,
          PENDING_CALLS,
          OPEN_CALLS,
          QUEUED_SENDS,
          PENDING_RECEIVES,
          OUTSTANDING_WORK,
          UNEXPECTED_MESSAGES,
          WAITING_REQUESTS ->
          true;
      default -> false;
    };
  }

  String methodName() {
    StringBuilder text = new StringBuilder(name().toLowerCase(Locale.ROOT));
    for (int at = text.indexOf("_"); at >= 0; at = text.indexOf("_")) {
      text.deleteCharAt(at).setCharAt(at, Character.toUpperCase(text.charAt(at)));
    }
    return text.toString();
  }
}
