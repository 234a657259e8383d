package dev.twinwire.core.flow;

import dev.twinwire.core.inspect.Ledger;
import dev.twinwire.core.inspect.Probe;
import dev.twinwire.core.stats.Counter;
import dev.twinwire.core.stats.Counters;
import dev.twinwire.core.wire.Greeting;
import dev.twinwire.core.wire.Protocol;

/**
 * One endpoint's three kinds of credit.
 *
 * <p><b>Packets.</b> The receiver empties every packet at once, whatever it holds, so these credits
 * always come back. Data may not take the last one; that is kept for grants, cancels and closes.
 * When half of the window is owed and nothing is leaving, a credits-only packet goes, which costs
 * none. At most two of those can be unread, since each returns half a window that cannot be spent
 * until it is read; hence {@link #UNCOUNTED_PACKETS} more receives than the window. A sender stuck
 * at one credit is owed {@code window - 1}, at least half, so nothing deadlocks down to a window of
 * 2. On a shared queue the window follows {@link PacketShare}, by one credit for each packet; at
 * that pace the same bounds hold.
 *
 * <p><b>Messages.</b> One for each message or call until it is consumed. Without one, the sender
 * waits. {@link MessageWindow} decides how many there are.
 *
 * <p><b>Bytes.</b> For eager payloads. Without them only the header travels, so these never block.
 */
public final class FlowControl {
  public static final int UNCOUNTED_PACKETS = 2;

  private static final int SMALLEST_GROWTH = 1024;

  private Credits packets;
  private boolean sharesPackets = true;
  private final MessageWindow window;
  private final Credits messages;
  private final Credits bytes;
  private final SharedCredits shared;
  private final ReceiveBudget budget;
  private final Counters counters;
  private int widestPacketWindow;
  private long packetsAfterReturn;
  private long lastHeard = -1;
  private long share;
  private boolean growthUntold;
  private boolean stalled;
  private boolean paused;
  private boolean departed;

  /** {@code onWidened} is told when there are new credits to send. */
  public FlowControl(Greeting own, ReceiveBudget budget, Counters counters, Runnable onWidened) {
    packets = new Credits("packet", own.packetWindow());
    window = new MessageWindow(own.messageWindow(), budget, counters, onWidened);
    messages = window.credits;
    bytes = new Credits("byte", own.byteWindow());
    shared = budget.bytes;
    this.budget = budget;
    this.counters = counters;
  }

  /** Replaces the packet window before {@link #open}, and says whether it follows the share. */
  public void settle(int packetWindow, boolean shares) {
    packets = new Credits("packet", packetWindow);
    sharesPackets = shares;
  }

  public void open(Greeting peer) {
    boolean morePackets = peer.has(Greeting.WIDER_PACKET_WINDOWS);
    packets.open(peer.packetWindow(), morePackets ? Short.MAX_VALUE : peer.packetWindow());
    packetsAfterReturn = packets.available;
    widestPacketWindow = morePackets ? budget.mostPackets : (int) packets.window;
    boolean widens = peer.has(Greeting.WIDER_WINDOWS);
    messages.open(peer.messageWindow(), widens ? Integer.MAX_VALUE : peer.messageWindow());
    bytes.open(peer.byteWindow(), Integer.MAX_VALUE);
    if (widens) {
      window.liftInstalments();
    }
  }

  public boolean mayOpenPacket(boolean control) {
    return packets.available > (control ? 0 : 1) || stall(Probe.OUT_OF_PACKET_CREDITS);
  }

  /** Returns whether more packets are needed before the peer must return credits for them. */
  public boolean hasOverHalfItsPackets() {
    return 2 * packets.available > packetsAfterReturn && packets.available > 1;
  }

  public void spendPacket() {
    packets.available--;
  }

  public boolean mayBeginMessage() {
    return messages.available > 0 || stall(Probe.OUT_OF_MESSAGE_CREDITS);
  }

  public boolean maySendEagerly(long length) {
    if (length <= bytes.available) {
      return true;
    }
    counters.hit(Probe.OUT_OF_BYTE_CREDITS);
    return false;
  }

  public void spendMessage(long eagerBytes) {
    messages.available--;
    bytes.available -= eagerBytes;
  }

  /** Accounts for a packet's header. Its buffer is posted again before anything is sent. */
  public void onPacket(
      boolean creditsOnly, int packetCredits, int messageCredits, int byteCredits) {
    if (!creditsOnly) {
      packets.admit(1);
      packets.release(1);
      if (sharesPackets && budget.packets.isLimited()) {
        followShare();
      }
    }
    if ((packetCredits | messageCredits | byteCredits) != 0) {
      replenish(packetCredits, messageCredits, byteCredits);
    }
  }

  private void replenish(int packetCredits, int messageCredits, int byteCredits) {
    packets.replenish(packetCredits);
    if (packetCredits > 0) {
      packetsAfterReturn = packets.available;
    }
    messages.replenish(messageCredits);
    bytes.replenish(byteCredits);
    stalled &= (packetCredits | messageCredits) == 0;
  }

  /** Accounts for a message or call that begins to arrive. */
  public void admitMessage(long eagerBytes) {
    Protocol.require(messages.unused > 0, "it sent more than its message credits allow");
    bytes.admit(eagerBytes);
    window.admit();
    if (eagerBytes > 0 && 2 * eagerBytes >= bytes.window && shared.surplus() > 0) {
      // Each such message would cost a packet of credits, which a reply could have carried.
      grow();
    }
  }

  public void releaseMessage(long eagerBytes) {
    window.release();
    bytes.release(eagerBytes);
    if (departed) {
      setShare(bytes.held());
    }
  }

  /**
   * Doubles the byte window of a peer that ran short, as far as the worker can spare.
   *
   * <p>It is also called when one message takes half of the window, while more than half of the
   * shared bytes are spare. Replies can then carry the credits. One endpoint gets at most a quarter
   * of the shared bytes.
   */
  public void grow() {
    if (growthUntold) {
      return;
    }
    long more =
        shared.take(Math.min(Math.max(bytes.window, SMALLEST_GROWTH), shared.total() / 4 - share));
    share += more;
    bytes.resize(more);
    growthUntold = more > 0;
  }

  /** Keeps the peer's packet credits, and so stops it, or lets it go on. */
  public void pause(boolean on) {
    paused = on;
  }

  public boolean mustReturnPackets() {
    return !paused && packets.owesHalf();
  }

  /** Returns whether message or byte credits are worth a packet of their own. */
  public boolean mustReturnBudget() {
    return window.mustReturn() || bytes.owesHalf();
  }

  public boolean owesNothing() {
    return (packets.owed | messages.owed | bytes.owed) == 0;
  }

  public int packetsOwed() {
    return paused ? 0 : (int) packets.owed;
  }

  public int messagesOwed() {
    return (int) window.returnable();
  }

  public int bytesOwed() {
    return (int) bytes.owed;
  }

  /** Accounts for a header that has been posted with all the packets owed, and maybe the rest. */
  public void returned(boolean budgetToo) {
    packets.repay(packetsOwed());
    if (budgetToo) {
      messages.repay(messagesOwed());
      growthUntold &= bytes.owed == 0;
      bytes.repay(bytes.owed);
    }
  }

  public long messagesHeld() {
    return messages.held();
  }

  /** Returns whether the messages that it holds have stopped the peer. */
  public boolean isPeerStuck() {
    return window.isStuck();
  }

  /** Returns what it has of the worker's shared bytes. */
  public long byteShare() {
    return share;
  }

  /** Returns what it has of the worker's shared messages. */
  public long messageShare() {
    return window.share();
  }

  /** Gives its shares back, but for what it still holds. Nothing more arrives. */
  public void depart() {
    departed = true;
    window.depart();
    setShare(bytes.held());
  }

  public Ledger ledger() {
    return new Ledger(packets.account(), messages.account(), bytes.account());
  }

  /** Keeps the credit that has just come free, or adds one to it. */
  private void followShare() {
    PacketShare all = budget.packets;
    boolean isHandshake = lastHeard < 0;
    lastHeard = all.hear(lastHeard);
    int wanted = Math.min(all.currentWindow(), widestPacketWindow);
    if (wanted != packets.window && !isHandshake) {
      boolean widens = wanted > packets.window;
      counters.hit(widens ? Probe.PACKET_WINDOW_WIDENED : Probe.PACKET_WINDOW_NARROWED);
      packets.resize(widens ? 1 : -1);
    }
  }

  private void setShare(long next) {
    shared.giveBack(share - next);
    share = next;
  }

  private boolean stall(Probe probe) {
    counters.hit(probe);
    if (!stalled) {
      stalled = true;
      counters.add(Counter.CREDIT_STALLS, 1);
    }
    return false;
  }
}
