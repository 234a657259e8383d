package dev.twinwire.core.lifecycle;

import dev.twinwire.Status;
import dev.twinwire.core.connection.Connection;
import dev.twinwire.core.util.Timers;
import dev.twinwire.spi.TransportException;

/**
 * Asks the device to connect, and again for as long as the peer takes the queue pair for an earlier
 * one of the same number. The connect's own time-out ends that.
 */
public final class Redial {
  private static final long FIRST_PAUSE_NANOS = 1_000_000;
  private static final long LONGEST_PAUSE_NANOS = 16_000_000;

  private final Connection connection;
  private final byte[] greeting;
  private final Timers.Timer timer;
  private long pauseNanos = FIRST_PAUSE_NANOS;

  public Redial(Connection connection, byte[] greeting, Timers timers) {
    this.connection = connection;
    this.greeting = greeting;
    timer = timers.newRoutine(this::connect);
  }

  public void connect() {
    if (connection.stage() != Connection.Stage.CONNECTING) {
      return;
    }
    try {
      connection.queuePair.connect(connection.endpoint.remoteAddress(), greeting);
    } catch (TransportException e) {
      connection.owner.fail(
          Status.UNREACHABLE, "cannot reach " + connection.describePeer() + ": " + e.getMessage());
    }
  }

  /** Plans another try after a failed one, or returns false if that cannot help. */
  public boolean tryAgain() {
    if (!connection.queuePair.mayConnectAgain()) {
      return false;
    }
    timer.start(pauseNanos);
    pauseNanos = Math.min(2 * pauseNanos, LONGEST_PAUSE_NANOS);
    return true;
  }
}
