package dev.twinwire.tcp;

/**
 * Decides whether a device stays awake between two pieces of a long transfer.
 *
 * <p>Waking the receiver for each piece costs more than the piece. But polling is a loss when the
 * link is slow or the sender needs this core, so each wait in vain doubles the number of pieces
 * that get none, and each wait that pays halves it.
 */
final class Lull {
  static final long LONGEST_NANOS = 200_000;
  static final int MOST_SKIPS = 1024;

  private boolean expecting;
  private boolean polled;
  private long sinceNanos;
  private int penalty;
  private int skips;

  /** Notes a read that brought something, and whether it was long or began a long payload. */
  void onInput(boolean moreFollows) {
    if (polled) {
      penalty /= 2;
    }
    polled = false;
    expecting = moreFollows && skips == 0;
    if (moreFollows && skips > 0) {
      skips--;
    }
  }

  /** Returns whether to poll once more instead of sleeping. */
  boolean isWorthPolling(long nowNanos) {
    if (expecting && !polled) {
      polled = true;
      sinceNanos = nowNanos;
    } else if (expecting && nowNanos - sinceNanos >= LONGEST_NANOS) {
      expecting = false;
      polled = false;
      penalty = Math.clamp(2L * penalty, 1, MOST_SKIPS);
      skips = penalty;
    }
    return expecting;
  }
}
