package dev.twinwire;

import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/**
 * How a request of a {@link Worker} ended. The one given to a {@link Completion} is reused; a copy
 * is immutable. A tag, length or value means nothing for a request that has none.
 */
public interface Result {
  /** Returns the request's id. */
  long request();

  /** Returns how it ended. */
  Status status();

  /** Returns what it did before it ended. */
  Effect effect();

  /** Returns the cause in words, or the peer's error text; empty if the status says it all. */
  String detail();

  /** Returns the endpoint involved; null if there was none, as for a receive that never matched. */
  @Nullable Endpoint endpoint();

  /** Returns the message's tag. */
  long tag();

  /** Returns the full length of the message, reply or transfer, even if it was truncated. */
  long length();

  /** Returns the value that an atomic operation found. */
  long value();

  /**
   * Returns the reply to a call that brought no memory for it, which is the caller's to keep;
   * otherwise an empty segment.
   */
  MemorySegment body();

  /**
   * Returns what {@link Inbox#claim} took.
   *
   * @throws IllegalStateException unless this is a claim that is done
   */
  Claim claim();

  /** Returns a result that stays valid, on any thread. Its endpoint and claim stay the worker's. */
  Result copy();

  /** Returns whether the status is {@link Status#DONE}: whether the request succeeded. */
  default boolean isDone() {
    return Status.DONE.equals(status());
  }

  /** Returns the code with which the peer's handler failed the call; 0 if it gave none. */
  default int errorCode() {
    return 0;
  }

  /**
   * Returns whether it failed with {@link Effect#NONE}, so that doing it again cannot do it twice.
   * Whether that would help depends on the status.
   */
  default boolean isSafeToRetry() {
    return !isDone() && effect() == Effect.NONE;
  }

  /**
   * Returns this result if it is done.
   *
   * @throws RequestFailedException otherwise
   */
  default Result orThrow() {
    if (!isDone()) {
      throw new RequestFailedException(this);
    }
    return this;
  }
}
