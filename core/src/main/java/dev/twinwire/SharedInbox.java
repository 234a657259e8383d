package dev.twinwire;

import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Where tagged messages are received: from any peer on a {@link SharedWorker}, from one on a {@link
 * SharedEndpoint}. Matching is that of {@link Inbox}; the rules of {@link SharedWorker} apply.
 */
public interface SharedInbox {
  /** Returns a view whose requests end as {@link Status#TIMED_OUT} this long after their call. */
  SharedInbox withTimeout(Duration timeout);

  /** Receives a message with exactly this tag. */
  default SharedMessage receive(long tag, MemorySegment memory) throws InterruptedException {
    return receive(tag, Inbox.EXACT, memory);
  }

  /**
   * Receives a message. One that is too long fills the memory and fails as {@link
   * Status#TRUNCATED}, with {@link RequestFailedException#truncated}; the connection stays usable.
   */
  default SharedMessage receive(long tag, long mask, MemorySegment memory)
      throws InterruptedException {
    return receive(tag, mask, List.of(memory));
  }

  /** Receives a message into several segments, in order. */
  SharedMessage receive(long tag, long mask, List<MemorySegment> parts) throws InterruptedException;

  /** Starts {@link #receive(long, MemorySegment)}. */
  default CompletableFuture<SharedMessage> receiveAsync(long tag, MemorySegment memory) {
    return receiveAsync(tag, Inbox.EXACT, memory);
  }

  /** Starts {@link #receive(long, long, MemorySegment)}. */
  default CompletableFuture<SharedMessage> receiveAsync(long tag, long mask, MemorySegment memory) {
    return receiveAsync(tag, mask, List.of(memory));
  }

  /** Starts {@link #receive(long, long, List)}. */
  CompletableFuture<SharedMessage> receiveAsync(long tag, long mask, List<MemorySegment> parts);

  /** Receives a message into nowhere. The result has its full length, and its sender completes. */
  SharedMessage discard(long tag, long mask) throws InterruptedException;

  /** Starts {@link #discard}. */
  CompletableFuture<SharedMessage> discardAsync(long tag, long mask);

  /** Returns the message that a receive would take now. Another thread may take it at any time. */
  @Nullable SharedMessage peek(long tag, long mask);

  /** Takes the message that a receive would take now, if there is one, to be received later. */
  @Nullable SharedClaim tryClaim(long tag, long mask);

  /** Waits for a message like a receive, and takes it to be received later. */
  SharedClaim claim(long tag, long mask) throws InterruptedException;

  /** Starts {@link #claim}. */
  CompletableFuture<SharedClaim> claimAsync(long tag, long mask);
}
