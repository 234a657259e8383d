package dev.twinwire.sim;

import dev.twinwire.spi.Opcode;
import org.jspecify.annotations.Nullable;

/**
 * What soft-RoCE meets when it sends a queue again, after an RNR or a time-out. Its requester runs
 * ahead of the answers, as far as the first fence behind a read or atomic. A retry forgets none of
 * what it has done there (rxe_req.c, {@code req_retry}).
 */
final class Replay {
  private Replay() {}

  /**
   * Returns the work at which a retry stops for ever, if there is any: a fence also counts the
   * reads and atomics that went out behind it, and those cannot be answered before it.
   */
  static @Nullable Work deadlock(@Nullable Work oldest) {
    Work fence = null;
    for (Work work = oldest; work != null; work = work.next) {
      fence = fence == null && work.fenced ? work : fence;
      if (work.fetches()) {
        return fence;
      }
    }
    return null;
  }

  /** Returns whether a retry fails the queue pair: it binds a window again, or lacks its data. */
  static boolean fails(@Nullable Work oldest, SimDomain domain) {
    Work stuck = deadlock(oldest);
    boolean fetching = false;
    for (Work work = oldest; work != null && !work.equals(stuck); work = work.next) {
      if (fetching && work.fenced) {
        return false;
      }
      if (work.opcode == Opcode.BIND || !(work.fetches() || work.isReadable(domain))) {
        return true;
      }
      fetching |= work.fetches();
    }
    return false;
  }
}
