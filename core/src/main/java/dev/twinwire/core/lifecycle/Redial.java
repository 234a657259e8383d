package dev.twinwire.core.lifecycle;

import dev.twinwire.core.util.Timers;
import dev.twinwire.spi.QueuePair;
import dev.twinwire.spi.TransportException;
import java.net.InetSocketAddress;
import java.util.function.Consumer;

/**
 * Asks the device to connect, and again for as long as the peer takes the queue pair for an earlier
 * one of the same number. The connect's own time-out ends that.
 */
public final class Redial {
  private static final long FIRST_PAUSE_NANOS = 1_000_000;
  private static final long LONGEST_PAUSE_NANOS = 16_000_000;

  private final QueuePair queuePair;
  private final InetSocketAddress peer;
  private final byte[] greeting;
  private final Consumer<String> onRefused;
  private final Timers.Timer timer;
  private long pauseNanos = FIRST_PAUSE_NANOS;
  private boolean stopped;

  /** The last argument is told why the local device would not even try. */
  public Redial(
      QueuePair queuePair,
      InetSocketAddress peer,
      byte[] greeting,
      Timers timers,
      Consumer<String> onRefused) {
    this.queuePair = queuePair;
    this.peer = peer;
    this.greeting = greeting;
    this.onRefused = onRefused;
    timer = timers.newRoutine(this::connect);
  }

  public void connect() {
    try {
      queuePair.connect(peer, greeting);
    } catch (TransportException e) {
      onRefused.accept(String.valueOf(e.getMessage()));
    }
  }

  /** Plans another try after a failed one, or returns false if that cannot help. */
  public boolean tryAgain() {
    if (stopped || !queuePair.mayConnectAgain()) {
      return false;
    }
    timer.start(pauseNanos);
    pauseNanos = Math.min(2 * pauseNanos, LONGEST_PAUSE_NANOS);
    return true;
  }

  public void stop() {
    stopped = true;
    timer.stop();
  }
}
