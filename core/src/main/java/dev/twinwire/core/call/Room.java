package dev.twinwire.core.call;

import dev.twinwire.core.inspect.Probe;
import dev.twinwire.core.stats.Counters;
import dev.twinwire.core.util.Chain;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Bytes for bodies, which a worker's peers share.
 *
 * <p>No peer may have more than a part of them, and one that has next to nothing may go over that
 * part by one body. Peers get room in the order in which they began to wait, so the largest body
 * has its turn. Meanwhile shorter ones pass it in a space of their own, where they cannot delay it.
 */
final class Room {
  /**
   * @param total what all peers share
   * @param perPeer what one may have of that
   * @param passing the space for bodies that pass those which wait
   * @param assured a peer that has less than this gets one more body, even if the total is spent
   * @param ceiling where that ends too, since peers may leave their bodies behind
   */
  record Size(long total, long perPeer, long passing, long assured, long ceiling) {}

  private final Size size;
  private final Counters counters;
  private final Chain<Share> waiting = new Chain<>();
  private long used;
  private long passing;

  Room(Size size, Counters counters) {
    this.size = size;
    this.counters = counters;
  }

  /** Returns whether a peer waits for what others have. */
  boolean isShort() {
    return !waiting.isEmpty();
  }

  long used() {
    return used + passing;
  }

  long limit() {
    return size.ceiling + size.passing;
  }

  /** Tells the first that waits, and the first that could pass it, if they fit now. */
  private void wakeNext() {
    Chain.Link<Share> first = waiting.firstLink();
    if (first == null) {
      return;
    }
    if (first.owner().wanted <= size.total - used) {
      first.owner().onRoom.run();
    }
    for (var link = first; link != null && passing < size.passing; link = link.next()) {
      if (link.owner().wanted <= size.passing - passing) {
        link.owner().onRoom.run();
        break;
      }
    }
  }

  /** One peer's part. */
  final class Share {
    private final Chain.Link<Share> link = new Chain.Link<>(this);
    private final Runnable onRoom;
    private long held;
    private long wanted;

    /** {@code onRoom} is told when it is worth asking again. It must not ask from there. */
    Share(Runnable onRoom) {
      this.onRoom = onRoom;
    }

    /** Fills an empty loan, or else waits, and returns whether it was filled. */
    boolean tryTake(long bytes, Loan loan) {
      boolean allowed = bytes <= Math.max(0, size.perPeer - held) || held <= size.perPeer / 4;
      boolean next = waiting.isEmpty() || equals(waiting.first());
      if ((allowed && next && bytes <= size.total - used)
          || (held < size.assured && bytes <= size.ceiling - used)) {
        used += bytes;
        loan.passes = false;
      } else if (allowed && bytes <= size.passing - passing) {
        counters.hit(Probe.BODY_PASSED_A_LARGER);
        passing += bytes;
        loan.passes = true;
      } else {
        await(bytes, allowed);
        return false;
      }
      held += bytes;
      loan.share = this;
      loan.bytes = bytes;
      stopWaiting();
      return true;
    }

    void stopWaiting() {
      wanted = 0;
      leaveQueue();
    }

    /** One that waits only for its own bodies stays out of the queue, which it would hold up. */
    private void await(long bytes, boolean forOthers) {
      counters.hit(Probe.BODY_WAITED_FOR_ROOM);
      wanted = bytes;
      if (!forOthers) {
        leaveQueue();
      } else if (!link.isLinked()) {
        waiting.add(link);
      } else if (!equals(waiting.first())) {
        // Another may have taken the space that it was woken for, and left some for a third.
        wakeNext();
      }
    }

    private void leaveQueue() {
      if (link.isLinked()) {
        link.unlink();
        wakeNext();
      }
    }

    private void giveBack(long bytes, boolean passed) {
      held -= bytes;
      if (passed) {
        passing -= bytes;
      } else {
        used -= bytes;
      }
      if (wanted > 0) {
        onRoom.run();
      }
      wakeNext();
    }

    private Room room() {
      return Room.this;
    }
  }

  /** The room that one body has, or none. The object is reused. */
  static final class Loan {
    private @Nullable Share share;
    private long bytes;
    private boolean passes;

    boolean isFor(long amount) {
      return share != null && bytes == amount;
    }

    long bytes() {
      return share == null ? 0 : bytes;
    }

    /** Returns whether other peers wait for the room that it has. */
    boolean holdsOthersUp() {
      return share != null && share.room().isShort();
    }

    void moveTo(Loan other) {
      other.share = Objects.requireNonNull(share);
      other.bytes = bytes;
      other.passes = passes;
      share = null;
    }

    /** May be repeated. */
    void repay() {
      Share from = share;
      if (from != null) {
        share = null;
        from.giveBack(bytes, passes);
      }
    }
  }
}
