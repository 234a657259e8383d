package dev.twinwire;

import java.lang.foreign.MemorySegment;
import java.util.concurrent.CompletableFuture;

/**
 * A {@link Call} to a {@link SharedWorker}. Any thread may answer it, once; a second answer throws
 * {@link IllegalStateException}. No method waits, so a handler may use them all.
 */
public interface SharedCall {
  /** Returns the endpoint that it came from. */
  SharedEndpoint endpoint();

  /** Returns the body, which is the handler's to keep. */
  MemorySegment body();

  /**
   * Sends a reply from memory that will not change or be freed.
   *
   * @throws WrongThreadException if the memory is confined
   */
  void reply(MemorySegment body);

  /** Sends a reply. The future completes when the memory may be reused. */
  CompletableFuture<Void> replyAsync(MemorySegment body);

  /** Ends the call as {@link Status#REMOTE_ERROR}, with the first 4096 bytes of this text. */
  void fail(String message);
}
