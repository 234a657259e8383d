package dev.twinwire;

import java.lang.foreign.MemorySegment;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Where tagged messages are received: from any peer on a {@link Worker}, from one on an {@link
 * Endpoint}. The worker's rules on threads and requests apply.
 *
 * <p>A message matches if its tag agrees with {@code tag} in every bit that is set in {@code mask}.
 * An arriving message goes to the oldest matching request, and a request takes the oldest matching
 * message. One endpoint's messages arrive in the order sent, whatever their sizes.
 */
public interface Inbox {
  /** The mask that matches one tag. */
  long EXACT = -1L;

  /** The mask that matches every tag. */
  long ANY_TAG = 0L;

  /**
   * Receives a message. One that is too long fills the memory and ends as {@link Status#TRUNCATED};
   * the connection stays usable. Allocates nothing in the steady state.
   */
  long receive(
      long tag, long mask, MemorySegment memory, long offset, long length, Completion completion);

  /** Receives a message with exactly this tag into a whole segment. */
  default long receive(long tag, MemorySegment memory, Completion completion) {
    return receive(tag, EXACT, memory, 0, memory.byteSize(), completion);
  }

  /** Receives a message into several segments, in order. */
  long receive(long tag, long mask, List<MemorySegment> parts, Completion completion);

  /** Receives a message into nowhere. The result has its full length, and its sender completes. */
  long discard(long tag, long mask, Completion completion);

  /** Returns the message that a receive would take now, and leaves it there. */
  @Nullable Message peek(long tag, long mask);

  /** Takes the message that a receive would take now, if there is one, to be received later. */
  @Nullable Claim tryClaim(long tag, long mask);

  /** Waits for a message like a receive, and ends with a {@link Result#claim} on it. */
  long claim(long tag, long mask, Completion completion);
}
