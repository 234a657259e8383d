package dev.twinwire.core.lifecycle;

import dev.twinwire.Settings;
import dev.twinwire.Status;
import dev.twinwire.core.connection.Connection;
import dev.twinwire.core.device.ReceiveRing;
import dev.twinwire.core.stats.Flight;
import dev.twinwire.core.transmit.Outbox;
import dev.twinwire.core.util.Timers;
import dev.twinwire.spi.TransportException;
import dev.twinwire.spi.WorkStatus;

/**
 * A connection's stages. Every end leads through the drain to {@link #close}, and requests end only
 * there, when neither the device nor the peer can touch their memory any more.
 */
public final class Lifecycle {
  /**
   * The longest wait for a goodbye to leave, and for a device to drain; both are normally instant.
   */
  private static final long LINGER_NANOS = 1_000_000_000;

  /** Whoever has the connection's other protocols. */
  public interface Owner {
    /** Ends what only waits for the peer's next message, and turns its messages down. */
    void onCloseAskedFor();

    /** Returns whether a receive or a call still needs something from the peer. */
    boolean expectsMore();

    /** Asks for {@link #isDrained} to be polled from now on. */
    void onDrainStarted();

    /** Returns what to add about the paths that were tried, to a connect that ends unlinked. */
    String explainConnect(Status cause);
  }

  final Owner owner;

  private final Connection connection;
  private final Outbox outbox;
  private final Keepalive keepalive;
  private final Settings settings;
  private final Timers.Timer timer;
  private boolean lastReceiveReached;

  /** Set when the device will not finish the drain; destroying the queue pair is as safe. */
  private boolean drainAbandoned;

  private boolean drainTimedOut;
  private boolean peerSaidGoodbye;
  private int firstUnreceived;

  public Lifecycle(
      Outbox outbox, Keepalive keepalive, Owner owner, Timers timers, Settings settings) {
    this.outbox = outbox;
    this.keepalive = keepalive;
    this.owner = owner;
    this.settings = settings;
    connection = outbox.connection;
    timer = timers.newDeadline(this::onTimeout);
  }

  public void start() {
    timer.start(settings.connectTimeout().toNanos());
  }

  void onLinked() {
    connection.enter(Connection.Stage.GREETING);
    connection.markReady();
  }

  void onWelcomed() {
    if (connection.stage() == Connection.Stage.GREETING) {
      connection.enter(Connection.Stage.OPEN);
      timer.stop();
      keepalive.start();
      connection.markReady();
      Flight.connection(connection.endpoint.remoteAddress(), "opened");
    }
  }

  void askToClose() {
    if (!connection.isCloseAskedFor()) {
      connection.askToClose();
      owner.onCloseAskedFor();
      connection.markReady();
    }
  }

  /** Stops all but the farewell. Whatever goes wrong from here on is no failure. */
  void part() {
    if (!connection.isEnding()) {
      connection.enter(Connection.Stage.PARTING);
      keepalive.stop();
      timer.start(Math.min(LINGER_NANOS, settings.closeTimeout().toNanos()));
      connection.markReady();
    }
  }

  public void onGoodbye(int sequence) {
    peerSaidGoodbye = true;
    firstUnreceived = sequence;
    onLastWord(Status.PEER_CLOSED, "the peer closed the connection");
  }

  public boolean hasPeerSaidGoodbye() {
    return peerSaidGoodbye;
  }

  /** Takes the peer's reason for leaving, which may be read after its disconnect was noticed. */
  void onLastWord(Status reason, String text) {
    if (connection.stage() == Connection.Stage.DRAINING
        && connection.status().equals(Status.PEER_FAILED)) {
      connection.setCause(reason, text);
    }
    fail(reason, text);
    connection.stopListening();
  }

  public void onLastReceiveReached() {
    lastReceiveReached = true;
    connection.onWorkFailed(WorkStatus.FLUSHED, "");
  }

  public void onDeviceFailed(String cause) {
    fail(Status.DEVICE_FAILED, cause);
    drainAbandoned = true;
  }

  /** Starts to end the connection. The first cause is the one that counts. */
  public void fail(Status cause, String text) {
    if (connection.isEnding()) {
      return;
    }
    if (connection.stage() != Connection.Stage.PARTING) {
      boolean unlinked = connection.stage() == Connection.Stage.CONNECTING;
      connection.setCause(cause, unlinked ? text + owner.explainConnect(cause) : text);
    }
    drain();
  }

  void drain() {
    // A queue pair that never connected has nothing in flight, and may never report a flush.
    drainAbandoned = connection.stage() == Connection.Stage.CONNECTING;
    connection.enter(Connection.Stage.DRAINING);
    keepalive.stop();
    timer.start(LINGER_NANOS);
    owner.onDrainStarted();
    ReceiveRing ownRing = connection.outfit().ring();
    if (ownRing != null) {
      ownRing.link.unlink();
    }
    outbox.packets.queue.beforeDrain();
    try {
      connection.queuePair().disconnect();
    } catch (TransportException deviceIsGone) {
      drainAbandoned = true;
    }
  }

  /** Returns whether the drain is over, given that the completion queue has just been emptied. */
  public boolean isDrained() {
    ReceiveRing ownRing = connection.outfit().ring();
    return drainAbandoned
        || (outbox.packets.queue.isDrained()
            && (ownRing == null ? lastReceiveReached : ownRing.isDrained()));
  }

  /**
   * Returns whether the end must wait for nothing but the drain: it was asked for, or time is up.
   */
  public boolean isOutOfPatience() {
    return drainTimedOut || connection.status().equals(Status.CLOSED);
  }

  /** Returns false if the queue pair may have taken shared receives with it. */
  public boolean destroyQueuePair() {
    timer.stop();
    connection.queuePair().close();
    return !drainTimedOut || lastReceiveReached;
  }

  /** Takes back what the destroyed queue pair held, and ends the requests that got through. */
  public void close() {
    outbox.packets.queue.settle(peerSaidGoodbye, firstUnreceived);
    ReceiveRing ownRing = connection.outfit().ring();
    if (ownRing != null) {
      ownRing.free();
    }
    outbox.seal();
    connection.enter(Connection.Stage.CLOSED);
    Status status = connection.status();
    Flight.connection(connection.endpoint.remoteAddress(), "closed");
    if (!status.equals(Status.CLOSED) && !status.equals(Status.PEER_CLOSED)) {
      Flight.failure(connection.endpoint.remoteAddress(), status, connection.detail());
    }
  }

  private void onTimeout() {
    switch (connection.stage()) {
      case CONNECTING, GREETING -> {
        // A welcome that is read during the drain must not make the connect succeed.
        connection.stopListening();
        fail(
            Status.TIMED_OUT,
            "no handshake with "
                + connection.describePeer()
                + " within "
                + settings.connectTimeout());
      }
      case PARTING -> drain();
      default -> {
        drainTimedOut = true;
        drainAbandoned = true;
      }
    }
  }
}
