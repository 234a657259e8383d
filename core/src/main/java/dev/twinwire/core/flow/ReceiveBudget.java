package dev.twinwire.core.flow;

import dev.twinwire.Settings;
import dev.twinwire.core.util.Chain;
import java.util.Objects;

/**
 * The one limit on what a worker holds for receives that have not been posted. For messages and for
 * bytes alike it is {@code maxEndpoints * assured + shared}.
 *
 * <p>A departed peer's messages count against the shared part, and beyond that against the places
 * of endpoints that are not there.
 *
 * <p>Half of the shared messages are kept for senders that are stuck, because all their messages
 * are still unread. While the other half is spent, each {@link MessageWindow} narrows as its
 * messages are consumed.
 */
public final class ReceiveBudget {
  /** What the remains of a departed peer's connection take of the heap, in messages. */
  static final int DEPARTED_WEIGHT = 8;

  private static final int WIDEST_GREETING = 256;

  public final SharedCredits messages;
  public final SharedCredits bytes;
  public final PacketShare packets = new PacketShare();
  final int mostMessages;
  final int mostPackets;

  /** The windows whose peers are stuck, and wait for their turn at the next credits. */
  final Chain<MessageWindow> starved = new Chain<>();

  public ReceiveBudget(Settings settings) {
    mostMessages = settings.maxUnexpectedMessages();
    mostPackets = settings.packetWindow();
    int shared = settings.sharedUnexpectedMessages();
    messages =
        new SharedCredits(
            Math.min(settings.endpointUnexpectedMessages(), mostMessages),
            Math.max(shared, mostMessages + shared / 2),
            shared / 2);
    int sharedBytes = settings.sharedUnexpectedBytes();
    bytes = new SharedCredits(settings.endpointUnexpectedBytes(), sharedBytes, sharedBytes / 2);
  }

  /** Returns whether an endpoint fits that leaves this many places vacant. */
  public boolean hasRoomForEndpoint(int vacancies) {
    return messages.isCoveredBy(vacancies) && bytes.isCoveredBy(vacancies);
  }

  /**
   * Returns the message window to greet the next peer with. The first few get more than they are
   * sure of, because a peer without {@code Greeting.WIDER_WINDOWS} never has more in flight than
   * this.
   */
  public int nextMessageWindow() {
    long bonus = (messages.surplus() - 3 * messages.taken()) / 16;
    return Math.max(
        messages.assured,
        (int) Math.min(messages.assured + bonus, Math.min(mostMessages, WIDEST_GREETING)));
  }

  void giveBackMessages(long amount) {
    messages.giveBack(amount);
    while (messages.spare() > 0 && !starved.isEmpty()) {
      Objects.requireNonNull(starved.poll()).widenIfUsedUp();
    }
  }
}
