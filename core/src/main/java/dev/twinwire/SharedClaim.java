package dev.twinwire;

import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/**
 * A {@link Claim} of a {@link SharedWorker}, whose rules apply. Receive or discard it once; a
 * second try throws {@link IllegalStateException}.
 */
public interface SharedClaim extends SharedMessage {
  /** Returns a view whose request ends as {@link Status#TIMED_OUT} this long after its call. */
  SharedClaim withTimeout(Duration timeout);

  /** Receives the message, as {@link SharedInbox#receive} does. */
  default void receive(MemorySegment memory) throws InterruptedException {
    receive(List.of(memory));
  }

  /** Receives the message into several segments, in order. */
  void receive(List<MemorySegment> parts) throws InterruptedException;

  /** Starts {@link #receive(MemorySegment)}. */
  default CompletableFuture<Void> receiveAsync(MemorySegment memory) {
    return receiveAsync(List.of(memory));
  }

  /** Starts {@link #receive(List)}. */
  CompletableFuture<Void> receiveAsync(List<MemorySegment> parts);

  /** Drops the message; its sender completes. */
  void discard() throws InterruptedException;

  /** Starts {@link #discard}. */
  CompletableFuture<Void> discardAsync();
}
