package dev.twinwire;

import java.lang.foreign.MemorySegment;
import java.util.List;

/**
 * A message that no other receive can match. Receive or discard it once; a second try throws. Until
 * then it counts against its sender's budget. If the sender withdraws it, the receive ends as
 * {@link Status#WITHDRAWN}. The rules of {@link Worker} apply.
 */
public interface Claim extends Message {
  /** Receives the message, as {@link Inbox#receive} does. */
  long receive(MemorySegment memory, long offset, long length, Completion completion);

  /** Receives the message into several segments, in order. */
  long receive(List<MemorySegment> parts, Completion completion);

  /** Drops the message, as {@link Inbox#discard} does. */
  long discard(Completion completion);
}
