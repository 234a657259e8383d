package dev.twinwire;

import java.lang.foreign.MemorySegment;

/**
 * A peer's call, to be answered once; a second answer throws. Until then it counts against {@link
 * Settings#maxOpenCalls}. An answer to a caller that has gone or given up is dropped. The rules of
 * {@link Worker} on threads and requests apply.
 */
public interface Call {
  /** Returns the endpoint that it came from. Any thread. */
  Endpoint endpoint();

  /** Returns the body, which is the handler's to keep, on any thread. */
  MemorySegment body();

  /**
   * Sends the reply as a request that ends when its memory may be reused. Never {@link
   * Worker#BUSY}.
   */
  long reply(MemorySegment body, Completion completion);

  /** Sends a reply from memory that will not change or be freed. */
  default void reply(MemorySegment body) {
    reply(body, Completion.IGNORE);
  }

  /** Ends the call as {@link Status#REMOTE_ERROR}, with the first 4096 bytes of this text. */
  void fail(String message);
}
