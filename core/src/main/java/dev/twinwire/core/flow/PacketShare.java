package dev.twinwire.core.flow;

import dev.twinwire.core.util.Age;

/**
 * Shares a receive queue's buffers out among the peers that are sending, so that together they
 * seldom have more packets in flight than it has buffers. A NIC would turn the rest away, and have
 * them sent again and again.
 *
 * <p>Small windows cost packets of credits. So while the worker keeps up, the shares add up to
 * several times the buffers; once it has fallen a whole queue behind, they just fit, and widen
 * again slowly.
 *
 * <p>A peer counts as sending if it was heard in this round or the last. A round lasts for as many
 * packets as every peer needs to be heard once.
 *
 * <p>The shares add up to at most four times the buffers. If the buffers still run out, the NIC
 * answers receiver-not-ready (RNR) and the sender retries. A peer without {@code
 * Greeting.WIDER_PACKET_WINDOWS} never gets more than it was greeted with.
 */
public final class PacketShare {
  private static final int SMALLEST_WINDOW = 2;

  private static final int MOST_OVERBOOKING = 4;
  private static final int ROUNDS_PER_STEP = 4;
  private static final int FEW_PEERS = 16;

  private int buffers = Integer.MAX_VALUE;
  private long backlog;
  private long lastOverflow = -MOST_OVERBOOKING * ROUNDS_PER_STEP;
  private long round;
  private long packets;
  private int heardNow;
  private int heardBefore;

  /** These follow from the rest, and are kept because each packet needs them. */
  private long packetsInRound;

  private int overflowingBacklog;
  private int currentWindow;

  public void age(Age age) {
    round += age.start();
    lastOverflow += age.start();
  }

  /** Sets the number of buffers. Until then every peer has the widest window. */
  public void limitTo(int count) {
    if (count > buffers) {
      // More peers have come, and the worker has yet to show that it keeps up with them.
      lastOverflow = round;
    }
    buffers = count;
    recalculate();
  }

  /** Notes that the worker has taken every packet that had arrived. */
  public void onCaughtUp() {
    backlog = 0;
  }

  /** Returns the window to greet a worker's n-th peer with. All of them may start at once. */
  public int firstWindow(int n, int widest) {
    return n <= FEW_PEERS
        ? window((long) MOST_OVERBOOKING * posted(), n, widest)
        : window(posted() / 3, n, widest);
  }

  /** Returns the window that each sending peer should have now. */
  int currentWindow() {
    return currentWindow;
  }

  private void recalculate() {
    packetsInRound = 2L * Math.max(buffers, heardNow);
    overflowingBacklog = buffers - buffers / 128;
    long overbooking = Math.min(MOST_OVERBOOKING, 1 + (round - lastOverflow) / ROUNDS_PER_STEP);
    int peers = Math.max(1, Math.max(heardBefore, heardNow));
    currentWindow = window(overbooking * posted(), peers, Integer.MAX_VALUE);
  }

  /** A window's last credit is seldom spent. */
  private static int window(long packets, int peers, int widest) {
    return Math.clamp(1 + packets / peers, SMALLEST_WINDOW, widest);
  }

  private int posted() {
    return buffers - buffers / 8;
  }

  boolean isLimited() {
    return buffers != Integer.MAX_VALUE;
  }

  /** Counts a packet of a peer that was last heard in this round, and returns the current one. */
  long hear(long lastHeard) {
    if (++packets > packetsInRound) {
      round++;
      packets = 0;
      heardBefore = heardNow;
      heardNow = 0;
    }
    boolean overflows = ++backlog >= overflowingBacklog && lastOverflow != round;
    if (overflows || lastHeard != round) {
      lastOverflow = overflows ? round : lastOverflow;
      heardNow += lastHeard == round ? 0 : 1;
      recalculate();
    }
    return round;
  }
}
