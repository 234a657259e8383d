package dev.twinwire.shm;

import java.lang.foreign.MemorySegment;
import java.lang.invoke.VarHandle;
import org.jspecify.annotations.Nullable;

/**
 * Tells a peer that does not poll the rings when they have changed. Its <em>ticket</em> says how:
 * by a mark on its board, or by a byte on the socket. Only the second costs a system call.
 *
 * <p>No wake-up is lost, by Dekker's argument. One side writes a ticket, fences, and looks at the
 * rings once more. The other changes a ring, fences, and reads the ticket. So at least one of them
 * sees what the other wrote.
 */
final class Doorbell {
  /** The low bits of a ticket. With the first, the rest is a bit of the board; else a count. */
  private static final long MARK = 1;

  private static final long FOR_ROOM = 2;
  private static final int FLAG_BITS = 2;

  private final MemorySegment memory;
  private final UnixSocket socket;
  private final long own;
  private final long peers;
  private @Nullable Board peersBoard;
  private @Nullable Meeting unanswered;
  private long requests;
  private long rungTicket;

  Doorbell(MemorySegment memory, UnixSocket socket, Ring in, Ring out) {
    this.memory = memory;
    this.socket = socket;
    this.own = in.ticket();
    this.peers = out.ticket();
  }

  /** Takes over the mapping of the peer's board. Until then, it rings in place of a mark. */
  void use(Board board) {
    peersBoard = board;
  }

  /**
   * Has this meeting answer the client before anything else is sent to it. The answer waits so long
   * because it names a device's board, and the pipe may yet move to another.
   */
  void answerThrough(Meeting meeting) {
    unanswered = meeting;
  }

  boolean hasAnswered() {
    return unanswered == null;
  }

  void moveTo(Libc next) {
    if (peersBoard != null) {
      peersBoard.moveTo(next);
    }
  }

  /** Asks for one ring, when there is input or else room. Then look at the rings again. */
  void askForRing(boolean forRoom) {
    ask(++requests << FLAG_BITS | (forRoom ? FOR_ROOM : 0));
  }

  /** Asks for a mark with all input. Then look at the rings again. */
  void askForMarks(int bit) {
    ask((long) bit << FLAG_BITS | MARK);
  }

  /** Says that this side polls. */
  void askForNothing() {
    Ring.WORD.setRelease(memory, own, 0L);
  }

  /** Must follow each piece that is written. */
  void onOutput() {
    answer();
    long ticket = peersTicket();
    if ((ticket & MARK) == 0) {
      ringOnce(ticket);
    } else if (peersBoard != null) {
      peersBoard.mark((int) (ticket >>> FLAG_BITS));
    } else {
      socket.ring();
    }
  }

  /** Must follow each report of pieces that were read. */
  void onRoom() {
    long ticket = peersTicket();
    if ((ticket & FOR_ROOM) != 0) {
      answer();
      ringOnce(ticket);
    }
  }

  void close() {
    if (peersBoard != null) {
      peersBoard.unmap();
    }
  }

  private void answer() {
    if (unanswered != null) {
      unanswered.answer(socket);
      unanswered = null;
    }
  }

  private void ask(long ticket) {
    Ring.WORD.setRelease(memory, own, ticket);
    VarHandle.fullFence();
  }

  private long peersTicket() {
    VarHandle.fullFence();
    return (long) Ring.WORD.getAcquire(memory, peers);
  }

  private void ringOnce(long ticket) {
    if (ticket != 0 && ticket != rungTicket && socket.ring()) {
      rungTicket = ticket;
    }
  }
}
