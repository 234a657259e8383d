package dev.twinwire.verbs;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;

/** A prebuilt, linked array of native work requests, each with a scatter list of its own. */
final class RequestChain {
  static final int CAPACITY = 64;

  /** What {@link #accepted} returns if the driver failed without naming a request. */
  static final int UNKNOWN = -1;

  private final int requestBytes;
  private final int nextOffset;
  private final long requests;
  private final long lists;
  private final long refused;

  RequestChain(Arena arena, int requestBytes, int nextOffset, int listOffset) {
    this.requestBytes = requestBytes;
    this.nextOffset = nextOffset;
    requests = Memory.allocate(arena, (long) CAPACITY * requestBytes);
    lists = Memory.allocate(arena, CAPACITY * ScatterLists.BYTES);
    refused = Memory.allocate(arena, Long.BYTES);
    for (int slot = 0; slot < CAPACITY; slot++) {
      Memory.putLong(request(slot) + nextOffset, request(slot + 1));
      Memory.putLong(request(slot) + listOffset, list(slot));
    }
  }

  long request(int slot) {
    return requests + (long) slot * requestBytes;
  }

  long list(int slot) {
    return lists + (long) slot * ScatterLists.BYTES;
  }

  /** Posts the first requests, at least one, and returns 0 or the driver's error number. */
  int post(MemorySegment function, long queue, int count) {
    long lastLink = request(count - 1) + nextOffset;
    Memory.putLong(lastLink, 0);
    Memory.putLong(refused, 0);
    int status = Native.invoke(function, queue, requests, refused, 0);
    Memory.putLong(lastLink, request(count));
    // Some drivers return the number negated.
    return Math.abs(status);
  }

  /** Returns how many requests the driver took in a post that failed. */
  int accepted() {
    long request = Memory.getLong(refused);
    return request == 0 ? UNKNOWN : (int) ((request - requests) / requestBytes);
  }
}
