package dev.twinwire.core.lifecycle;

import dev.twinwire.Settings;
import dev.twinwire.Status;
import dev.twinwire.core.connection.Connection;
import dev.twinwire.core.inspect.Probe;
import dev.twinwire.core.stats.Counters;
import dev.twinwire.core.transmit.Packets;
import dev.twinwire.core.transmit.SendQueue;
import dev.twinwire.core.util.Timers;
import java.time.Duration;

/**
 * Notices a dead peer. Any completion is a sign of life. After an interval without one, the peer's
 * device is probed, which needs no progress from a worker on real hardware; work that is already
 * outstanding serves as the probe.
 *
 * <p>Work that waits for a paused peer to post a receive looks like silence from here. A NIC can
 * tell the two apart, and fails the work itself after silence. So at the time-out, a connection
 * that the device still keeps up is left to the device.
 */
public final class Keepalive {
  private final Connection connection;
  private final Packets packets;
  private final Counters counters;
  private final Timers.Timer timer;
  private final long intervalNanos;
  private final Duration timeout;
  private boolean heard;
  private boolean probeDue;

  /**
   * The silence since the probe, up to the timer's next firing. A late firing is our own pause, and
   * does not count.
   */
  private long silentNanos;

  public Keepalive(
      Connection connection, Packets packets, Timers timers, Settings settings, Counters counters) {
    this.connection = connection;
    this.packets = packets;
    this.counters = counters;
    intervalNanos = settings.keepaliveInterval().toNanos();
    timeout = settings.peerTimeout();
    timer = timers.newRoutine(this::check);
  }

  void start() {
    timer.start(intervalNanos);
  }

  void stop() {
    timer.stop();
  }

  public void onSignOfLife() {
    heard = true;
  }

  public boolean isProbeDue() {
    return probeDue;
  }

  public void probeIfDue() {
    SendQueue queue = packets.queue;
    if (probeDue && queue.isIdle() && packets.flush()) {
      probeDue = queue.isIdle() && !packets.postWork(queue.blank().probe(queue.workId));
    }
  }

  private boolean isLeftToDevice() {
    return !packets.queue.isIdle() && connection.queuePair().isKeptUp();
  }

  private void check() {
    probeDue = !heard;
    if (heard || (silentNanos >= timeout.toNanos() && isLeftToDevice())) {
      heard = false;
      silentNanos = 0;
      timer.start(intervalNanos);
    } else if (silentNanos >= timeout.toNanos()) {
      counters.hit(Probe.PEER_TIMED_OUT);
      connection.owner.fail(Status.PEER_FAILED, "it has not answered for " + timeout);
    } else {
      long delay = Math.min(intervalNanos, timeout.toNanos() - silentNanos);
      silentNanos += delay;
      probeDue = packets.queue.isIdle();
      timer.start(delay);
      connection.markReady();
    }
  }
}
