package dev.twinwire;

import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/**
 * A {@link Call} to a {@link SharedWorker}. Any thread may answer it, once; a second answer throws
 * {@link IllegalStateException}. No method waits, so a handler may use them all.
 */
public interface SharedCall {
  /** Returns the endpoint that it came from. */
  SharedEndpoint endpoint();

  /**
   * Returns the body. It is the handler's to keep, unless it was lent by {@link
   * SharedWorker#handleLent} or {@link SharedWorker#handleBlocking}.
   */
  MemorySegment body();

  /**
   * Sends a reply from memory that will not change or be freed.
   *
   * @throws WrongThreadException if the memory is confined
   */
  void reply(MemorySegment body);

  /**
   * Sends several segments, in order, as the reply; otherwise like {@link #reply(MemorySegment)}.
   */
  default void reply(List<MemorySegment> parts) {
    throw new UnsupportedOperationException();
  }

  /** Sends a reply. The future completes when the memory may be reused. */
  CompletableFuture<Void> replyAsync(MemorySegment body);

  /**
   * Sends several segments, in order, as the reply; otherwise like {@link
   * #replyAsync(MemorySegment)}.
   */
  default CompletableFuture<Void> replyAsync(List<MemorySegment> parts) {
    throw new UnsupportedOperationException();
  }

  /** Ends the call as {@link Status#REMOTE_ERROR}, with the first 4096 bytes of this text. */
  void fail(String message);

  /**
   * Fails the call with a code of the application's, which the caller finds in {@link
   * RequestFailedException#errorCode}. The code 0 stands for none.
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

  /**
   * Sets a callback that runs once if the call is cancelled, or soon if it has been already.
   *
   * <p>The callback runs on the progress thread. A blocking handler that wants to be interrupted
   * calls {@code call.onCancel(Thread.currentThread()::interrupt)}.
   */
  default void onCancel(Runnable callback) {
    throw new UnsupportedOperationException();
  }
}
