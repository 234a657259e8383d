package dev.twinwire.core.engine;

import dev.twinwire.Endpoint;
import dev.twinwire.FailureHandler;
import dev.twinwire.Status;
import dev.twinwire.core.inspect.Probe;
import dev.twinwire.core.stats.Flight;
import dev.twinwire.core.util.Chain;
import dev.twinwire.core.util.Timers;
import dev.twinwire.spi.QueuePair;
import dev.twinwire.spi.TransportException;
import dev.twinwire.spi.WorkStatus;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * A connection's stages. Every end leads through the drain to {@link #tearDown}, and requests end
 * only there, when neither the device nor the peer can touch their memory any more.
 */
final class Lifecycle {
  /**
   * The longest wait for a goodbye to leave, and for a device to drain; both are normally instant.
   */
  private static final long LINGER_NANOS = 1_000_000_000;

  private enum Stage {
    CONNECTING,
    GREETING,
    OPEN,
    PARTING,
    DRAINING,
    CLOSED
  }

  /** Its place among the connections that drain. */
  final Chain.Link<Connection> drainLink;

  private final Engine engine;
  private final Connection connection;
  private final QueuePair queuePair;
  private final Timers.Timer timer;
  private Stage stage = Stage.CONNECTING;
  private Status status = Status.CLOSED;
  private String detail = "";
  private @Nullable FailureHandler failureHandler;
  private boolean failed;
  private boolean lastReceiveReached;

  /** Set when the device will not finish the drain; destroying the queue pair is as safe. */
  private boolean drainAbandoned;

  private boolean drainTimedOut;
  private boolean peerSaidGoodbye;
  private int firstUnreceived;
  private boolean delivered;

  Lifecycle(Engine engine, Connection connection, QueuePair queuePair) {
    this.engine = engine;
    this.connection = connection;
    this.queuePair = queuePair;
    drainLink = new Chain.Link<>(connection);
    timer = engine.timers.newDeadline(this::onTimeout);
  }

  void start() {
    timer.start(engine.settings.connectTimeout().toNanos());
  }

  boolean isConnecting() {
    return stage == Stage.CONNECTING;
  }

  boolean isOpen() {
    return stage == Stage.OPEN;
  }

  boolean isParting() {
    return stage == Stage.PARTING;
  }

  boolean transmits() {
    return stage == Stage.OPEN || stage == Stage.GREETING || stage == Stage.PARTING;
  }

  /** Returns whether it drains or is gone. */
  boolean isEnding() {
    return stage == Stage.DRAINING || stage == Stage.CLOSED;
  }

  boolean isClosed() {
    return stage == Stage.CLOSED;
  }

  Endpoint.State state() {
    return switch (stage) {
      case CONNECTING, GREETING ->
          connection.closing.isAskedFor() ? Endpoint.State.CLOSING : Endpoint.State.CONNECTING;
      case OPEN -> connection.closing.isAskedFor() ? Endpoint.State.CLOSING : Endpoint.State.OPEN;
      case PARTING, DRAINING -> Endpoint.State.CLOSING;
      case CLOSED -> Endpoint.State.CLOSED;
    };
  }

  Status status() {
    return status;
  }

  String detail() {
    return detail;
  }

  /** Returns the status of an operation that comes too late. */
  Status refusal() {
    return connection.closing.isAskedFor() ? Status.CLOSED : status;
  }

  /** Returns whether it is gone, and the peer's device had everything that was to be sent. */
  boolean wasDelivered() {
    return delivered;
  }

  /** Notes that something was to be sent after the end. */
  void noteUndelivered() {
    delivered &= connection.closing.isAskedFor();
  }

  void onFailure(FailureHandler handler) {
    failureHandler = handler;
    if (isClosed()) {
      tellFailure();
    }
  }

  void onLinked() {
    stage = Stage.GREETING;
    connection.markReady();
  }

  void onWelcomed() {
    if (stage == Stage.GREETING) {
      stage = Stage.OPEN;
      timer.stop();
      connection.keepalive.start();
      connection.markReady();
      Flight.connection(connection.remoteAddress(), "opened");
    }
  }

  /** Stops all but the farewell. Whatever goes wrong from here on is no failure. */
  void part() {
    if (!isEnding()) {
      stage = Stage.PARTING;
      connection.keepalive.stop();
      timer.start(Math.min(LINGER_NANOS, engine.settings.closeTimeout().toNanos()));
      connection.markReady();
    }
  }

  void onGoodbye(int sequence) {
    if (connection.closing.isAskedFor()) {
      engine.counters.hit(Probe.SIMULTANEOUS_CLOSE);
    }
    peerSaidGoodbye = true;
    firstUnreceived = sequence;
    onLastWord(Status.PEER_CLOSED, "the peer closed the connection");
  }

  /** Takes the peer's reason for leaving, which may be read after its disconnect was noticed. */
  void onLastWord(Status reason, String text) {
    if (stage == Stage.DRAINING && status.equals(Status.PEER_FAILED)) {
      status = reason;
      detail = text;
    }
    fail(reason, text);
  }

  void onWorkFailed(WorkStatus cause) {
    if (!isEnding()) {
      String words = cause.name().toLowerCase(Locale.ROOT).replace('_', ' ');
      fail(
          Status.PEER_FAILED,
          "the connection to " + connection.describePeer() + " broke: " + words);
    }
  }

  void onLastReceiveReached() {
    lastReceiveReached = true;
    onWorkFailed(WorkStatus.FLUSHED);
  }

  void onDeviceFailed(String cause) {
    fail(Status.DEVICE_FAILED, cause);
    drainAbandoned = true;
  }

  /** Starts to end the connection. The first cause is the one that counts. */
  void fail(Status cause, String text) {
    if (isEnding()) {
      return;
    }
    if (stage != Stage.PARTING) {
      status = cause;
      detail = text;
    }
    drain();
  }

  void drain() {
    // A queue pair that never connected has nothing in flight, and may never report a flush.
    drainAbandoned = stage == Stage.CONNECTING;
    stage = Stage.DRAINING;
    connection.keepalive.stop();
    timer.start(LINGER_NANOS);
    engine.connections.startDraining(connection);
    try {
      queuePair.disconnect();
    } catch (TransportException deviceIsGone) {
      drainAbandoned = true;
    }
  }

  /** Returns whether the drain is over, given that the completion queue has just been emptied. */
  boolean isDrained() {
    ReceiveRing ring = connection.ownRing;
    return drainAbandoned
        || (connection.sendQueue.isIdle()
            && (ring == null ? lastReceiveReached : ring.isDrained()));
  }

  /** The one place where a connection ends. */
  void tearDown() {
    timer.stop();
    queuePair.close();
    if (drainTimedOut && !lastReceiveReached) {
      engine.poller.onUndrainedDestroyed();
    }
    connection.sendQueue.settle(peerSaidGoodbye, firstUnreceived);
    if (connection.ownRing != null) {
      connection.ownRing.free();
    }
    if (connection.handshake.isDone()) {
      connection.outbox.completeFlushes();
    }
    delivered = connection.outbox.isDelivered();
    stage = Stage.CLOSED;
    endRequests();
    failed = !connection.closing.isAskedFor();
    tellFailure();
    connection.closing.finish();
    if (connection.flow.messagesHeld() > 0) {
      engine.counters.hit(Probe.MESSAGE_OUTLIVED_ENDPOINT);
    }
    Flight.connection(connection.remoteAddress(), "closed");
    if (!status.equals(Status.CLOSED) && !status.equals(Status.PEER_CLOSED)) {
      Flight.failure(connection.remoteAddress(), status, detail);
    }
  }

  private void endRequests() {
    connection.handshake.fail(status, detail);
    // Sends go first, so that a call knows whether it can have had an effect.
    connection.outbox.failAll(status, detail);
    for (Inbound message : connection.transfers.toList()) {
      message.lose(status, detail);
    }
    engine.matching.unpostAll(connection.receives.toList(), status, detail);
    for (Request call : connection.pendingCalls.toList()) {
      call.subject(PendingCall.class).onConnectionLost(status, detail);
    }
    engine.calls.onConnectionLost(connection);
  }

  private void tellFailure() {
    FailureHandler handler = failureHandler;
    failureHandler = null;
    if (failed && handler != null) {
      failed = false;
      engine.requests.notice(() -> handler.onFailure(connection, status, detail));
    }
  }

  private void onTimeout() {
    switch (stage) {
      case CONNECTING, GREETING -> {
        // A welcome that is read during the drain must not make the connect succeed.
        connection.arrivals.stopListening();
        fail(
            Status.TIMED_OUT,
            "no handshake with "
                + connection.describePeer()
                + " within "
                + engine.settings.connectTimeout());
      }
      case PARTING -> drain();
      default -> {
        drainTimedOut = true;
        drainAbandoned = true;
      }
    }
  }
}
