package dev.twinwire;

import java.lang.foreign.MemorySegment;
import java.util.List;

/**
 * A peer's call, to be answered once; a second answer throws. Until then, or until it is cancelled,
 * it counts against {@link Settings#maxOpenCalls}. An answer to a caller that has gone or given up
 * is dropped. The rules of {@link Worker} on threads and requests apply.
 */
public interface Call {
  /** Returns the endpoint that it came from. Any thread. */
  Endpoint endpoint();

  /**
   * Returns the body, which any thread may use. It is the handler's to keep, unless it was lent by
   * {@link Worker#handleLent}.
   */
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

  /** Sends several segments, in order, as the reply. */
  default long reply(List<MemorySegment> parts, Completion completion) {
    throw new UnsupportedOperationException();
  }

  /** Ends the call as {@link Status#REMOTE_ERROR}, with the first 4096 bytes of this text. */
  void fail(String message);

  /**
   * Fails the call with a code of the application's, which the caller finds in {@link
   * Result#errorCode}. The code 0 stands for none.
   */
  default void fail(int errorCode, String message) {
    throw new UnsupportedOperationException();
  }

  /**
   * Returns whether the caller gave up, or its connection ended, before the answer. A lent call
   * must be answered all the same, to give its body back.
   *
   * <p>A call that is cancelled before it reaches its handler is dropped. A later cancel frees its
   * place among the {@link Settings#maxOpenCalls}, but a lent body keeps its room until the answer.
   */
  default boolean isCancelled() {
    throw new UnsupportedOperationException();
  }

  /** Sets a callback that runs once if the call is cancelled, or soon if it has been already. */
  default void onCancel(Runnable callback) {
    throw new UnsupportedOperationException();
  }
}
