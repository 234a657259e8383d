package dev.twinwire.core.stats;

import dev.twinwire.Statistics;
import java.util.Collections;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;

/** A copy of the counters. */
final class Snapshot implements Statistics {
  private final Map<Counter, Long> values = new EnumMap<>(Counter.class);

  Snapshot(Counters counters) {
    for (Counter counter : Counter.values()) {
      values.put(counter, counters.get(counter));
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
    return Objects.requireNonNull(values.get(counter));
  }
}
