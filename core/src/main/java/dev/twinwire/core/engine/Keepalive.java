package dev.twinwire.core.engine;

import dev.twinwire.Status;
import dev.twinwire.core.inspect.Probe;
import dev.twinwire.core.util.Timers;

/**
 * Notices a dead peer. Any completion is a sign of life. After an interval without one, the peer's
 * device is probed, which needs no progress from a worker on real hardware; work that is already
 * outstanding serves as the probe.
 */
final class Keepalive {
  private final Engine engine;
  private final Connection connection;
  private final Timers.Timer timer;
  private final long intervalNanos;
  private final long timeoutNanos;
  private boolean heard;
  private boolean probeDue;

  /**
   * The silence since the probe, up to the timer's next firing. A late firing is our own pause, and
   * does not count.
   */
  private long silentNanos;

  Keepalive(Engine engine, Connection connection) {
    this.engine = engine;
    this.connection = connection;
    intervalNanos = engine.settings.keepaliveInterval().toNanos();
    timeoutNanos = engine.settings.peerTimeout().toNanos();
    timer = engine.timers.newRoutine(this::check);
  }

  void start() {
    timer.start(intervalNanos);
  }

  void stop() {
    timer.stop();
  }

  void onSignOfLife() {
    heard = true;
  }

  boolean isProbeDue() {
    return probeDue;
  }

  void probeIfDue() {
    if (probeDue && connection.sendQueue.isIdle() && connection.packets.flush()) {
      engine.workRequest.probe(WorkId.send(connection.serial));
      probeDue = connection.sendQueue.isIdle() && !connection.packets.postWork();
    }
  }

  private void check() {
    probeDue = !heard;
    if (heard) {
      heard = false;
      silentNanos = 0;
      timer.start(intervalNanos);
    } else if (silentNanos >= timeoutNanos) {
      engine.counters.hit(Probe.PEER_TIMED_OUT);
      connection.lifecycle.fail(
          Status.PEER_FAILED, "it has not answered for " + engine.settings.peerTimeout());
    } else {
      long delay = Math.min(intervalNanos, timeoutNanos - silentNanos);
      silentNanos += delay;
      probeDue = connection.sendQueue.isIdle();
      timer.start(delay);
      connection.markReady();
    }
  }
}
