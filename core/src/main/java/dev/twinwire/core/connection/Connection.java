package dev.twinwire.core.connection;

import dev.twinwire.Endpoint;
import dev.twinwire.Status;
import dev.twinwire.core.device.Outfit;
import dev.twinwire.core.flow.FlowControl;
import dev.twinwire.core.stats.Tally;
import dev.twinwire.core.util.IntQueue;
import dev.twinwire.core.wire.Greeting;
import dev.twinwire.core.wire.Protocol;
import dev.twinwire.spi.QueuePair;
import dev.twinwire.spi.WorkStatus;
import java.net.InetSocketAddress;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * What every layer may know of one connection: its queue pair, its peer, its credits and its stage.
 * Only the {@code lifecycle} package moves it from stage to stage.
 */
public final class Connection {
  /** Whoever has all the parts of a connection. */
  public interface Owner {
    /** Starts to end the connection. The first cause is the one that counts. */
    void fail(Status cause, String text);

    /** Moves things along from a user's call: all the way if nothing is outstanding. */
    void push();

    /** Notes that one of its messages is no longer held. */
    void onConsumed();
  }

  public enum Stage {
    CONNECTING,
    GREETING,
    OPEN,
    PARTING,
    DRAINING,
    CLOSED
  }

  /** Its number in this worker, from 1, never reused. */
  public final long serial;

  /** Where its counts of work, requests and arrivals start. */
  public final long origin;

  public final FlowControl flow;
  public final Owner owner;

  /** The connection as users see it. */
  public final Endpoint endpoint;

  /** The connections of a reconnecting endpoint share one, which each gets before it counts. */
  public Tally tally;

  /** Its place among the worker's live connections, which a later one may have after it. */
  public final int slot;

  private final IntQueue readyQueue;

  /** Changes only before it is linked, if another path is chosen. */
  private Outfit outfit;

  /** That of the outfit, at hand for each post. */
  private QueuePair queuePair;

  private boolean ready;
  private Stage stage = Stage.CONNECTING;
  private @Nullable Greeting peer;
  private int nextSequence;
  private boolean handshakeDone;
  private boolean closeAskedFor;
  private boolean causeIsVague;
  private boolean inService;
  private boolean listening = true;
  private Status status = Status.CLOSED;
  private String detail = "";

  public Connection(
      long serial,
      long origin,
      int slot,
      Outfit outfit,
      Tally tally,
      FlowControl flow,
      Endpoint endpoint,
      Owner owner,
      IntQueue readyQueue) {
    this.serial = serial;
    this.origin = origin;
    this.slot = slot;
    this.outfit = outfit;
    queuePair = outfit.queuePair();
    this.tally = tally;
    this.flow = flow;
    this.endpoint = endpoint;
    this.owner = owner;
    this.readyQueue = readyQueue;
  }

  public Outfit outfit() {
    return outfit;
  }

  public QueuePair queuePair() {
    return queuePair;
  }

  /** Puts it on its path, where it has greeted with this packet window. */
  public void settle(Outfit chosen, int packetWindow) {
    outfit = chosen;
    queuePair = chosen.queuePair();
    flow.settle(packetWindow, chosen.nic().answersWithoutHost());
  }

  /** Asks for a turn to send in the next progress call. */
  public void markReady() {
    if (!ready) {
      ready = true;
      readyQueue.add(slot);
    }
  }

  public void takeTurn() {
    ready = false;
  }

  public void enter(Stage next) {
    stage = next;
    review();
  }

  public Stage stage() {
    return stage;
  }

  public boolean isOpen() {
    return stage == Stage.OPEN;
  }

  public boolean transmits() {
    return stage == Stage.OPEN || stage == Stage.GREETING || stage == Stage.PARTING;
  }

  /** Returns whether it drains or is gone. */
  public boolean isEnding() {
    return stage == Stage.DRAINING || stage == Stage.CLOSED;
  }

  public boolean isClosed() {
    return stage == Stage.CLOSED;
  }

  /** Returns whether a new operation is queued. While it drains, its final status is still open. */
  public boolean takesWork() {
    return !isClosed() && !closeAskedFor;
  }

  /** Returns whether it is past its handshake, and neither closing nor failed. */
  public boolean isInService() {
    return inService;
  }

  private void review() {
    inService = isOpen() && handshakeDone && !closeAskedFor;
  }

  public Endpoint.State state() {
    return switch (stage) {
      case CONNECTING, GREETING ->
          closeAskedFor ? Endpoint.State.CLOSING : Endpoint.State.CONNECTING;
      case OPEN -> closeAskedFor ? Endpoint.State.CLOSING : Endpoint.State.OPEN;
      case PARTING, DRAINING -> Endpoint.State.CLOSING;
      case CLOSED -> Endpoint.State.CLOSED;
    };
  }

  public void meet(Greeting greeting) {
    peer = greeting;
    nextSequence = greeting.firstSequence();
    flow.open(greeting);
  }

  /** Returns the peer's greeting; null until the queue pairs are linked. */
  public @Nullable Greeting peer() {
    return peer;
  }

  /** Returns whether the peer has greeted with one of {@link Greeting}'s extensions. */
  public boolean peerHas(int extension) {
    return peer != null && peer.has(extension);
  }

  public void onPacket(int sequence) {
    Protocol.require(sequence == nextSequence, "a packet is out of order");
    nextSequence++;
  }

  /** Returns the sequence number of the first packet that has not arrived. */
  public int nextSequence() {
    return nextSequence;
  }

  public void finishHandshake() {
    handshakeDone = true;
    review();
  }

  public boolean isHandshakeDone() {
    return handshakeDone;
  }

  public void askToClose() {
    closeAskedFor = true;
    review();
  }

  public boolean isCloseAskedFor() {
    return closeAskedFor;
  }

  /** Notes that nothing more that the peer says can matter. */
  public void stopListening() {
    listening = false;
  }

  public boolean isListening() {
    return listening;
  }

  /** Fails it for a completion, whose status is followed by what more can be said. */
  public void onWorkFailed(WorkStatus cause, String more) {
    if (isEnding() && (!causeIsVague || cause == WorkStatus.FLUSHED)) {
      return;
    }
    String words = cause.name().toLowerCase(Locale.ROOT).replace('_', ' ');
    String text = "the connection to " + describePeer() + " broke: " + words + more;
    if (isEnding()) {
      detail = text;
      causeIsVague = false;
    } else {
      failWith(text, cause == WorkStatus.FLUSHED);
    }
  }

  /** Fails it for an event or a refusal. Drivers misname those, so a completion may correct it. */
  public void onComplaint(String cause) {
    if (!isEnding()) {
      failWith(describePeer() + ": " + cause, true);
    }
  }

  private void failWith(String text, boolean vague) {
    owner.fail(Status.PEER_FAILED, text);
    causeIsVague = vague && text.equals(detail);
  }

  /** Records why it ends. */
  public void setCause(Status cause, String text) {
    status = cause;
    detail = text;
    causeIsVague = false;
  }

  public Status status() {
    return status;
  }

  public String detail() {
    return detail;
  }

  /** Returns the status of an operation that comes too late. */
  public Status refusal() {
    return closeAskedFor ? Status.CLOSED : status;
  }

  public String describePeer() {
    InetSocketAddress address = endpoint.remoteAddress();
    String host = address.getAddress().getHostAddress();
    return (host.contains(":") ? "[" + host + "]" : host) + ":" + address.getPort();
  }

  @Override
  public String toString() {
    return "endpoint " + serial + " to " + describePeer();
  }
}
