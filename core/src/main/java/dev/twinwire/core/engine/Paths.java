package dev.twinwire.core.engine;

import dev.twinwire.core.device.Nics;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Polls a worker's paths. Asking an idle device can take a system call, which is many times what a
 * message takes on a busy one. So while some path is busy, the idle ones are polled only now and
 * then.
 */
final class Paths {
  /** A path counts as busy for this long after it last had something. */
  private static final long BUSY_NANOS = 1_000_000;

  private static final long IDLE_POLL_NANOS = 20_000;

  /** Best first. */
  final List<Path> all;

  private final Engine engine;
  private final Poller[] pollers;

  /** Set if there is just one, which then needs no decisions. */
  private final @Nullable Poller only;

  private final long[] busyUntilNanos;

  /** A bit for each path that the current turn leaves alone. */
  private int resting;

  private long restUntilNanos;
  private @Nullable String deviceFailure;

  Paths(Engine engine, Nics nics) {
    this.engine = engine;
    all = nics.all.stream().map(nic -> new Path(engine, nic)).toList();
    pollers = all.stream().map(path -> path.poller).toArray(Poller[]::new);
    only = pollers.length == 1 ? pollers[0] : null;
    busyUntilNanos = new long[pollers.length];
  }

  /** Returns why the devices are of no more use; null while they work. */
  @Nullable String deviceFailure() {
    return deviceFailure;
  }

  /** Handles completions until there is enough for a turn, and returns how many. */
  int poll(long recentNanos) {
    return only != null ? only.poll() : pollSeveral(recentNanos);
  }

  private int pollSeveral(long nowNanos) {
    int idle = 0;
    for (int i = 0; i < pollers.length; i++) {
      idle |= isWithin(busyUntilNanos[i] - nowNanos, BUSY_NANOS) ? 0 : 1 << i;
    }
    boolean anyBusy = Integer.bitCount(idle) < pollers.length;
    resting = anyBusy && isWithin(restUntilNanos - nowNanos, IDLE_POLL_NANOS) ? idle : 0;
    if (resting == 0) {
      restUntilNanos = nowNanos + IDLE_POLL_NANOS;
    }
    int total = 0;
    for (int i = 0; i < pollers.length; i++) {
      int count = isResting(i) ? 0 : pollers[i].poll();
      if (count > 0) {
        busyUntilNanos[i] = nowNanos + BUSY_NANOS;
        total += count;
      }
    }
    return total;
  }

  /** The clock may start anywhere, so a time that was never set must not look far ahead. */
  private static boolean isWithin(long aheadNanos, long mostNanos) {
    return aheadNanos > 0 && aheadNanos <= mostNanos;
  }

  private boolean isResting(int index) {
    return (resting & 1 << index) != 0;
  }

  /** Handles every completion that was queued when it was called. */
  int pollAll() {
    resting = 0;
    int total = 0;
    for (Poller poller : pollers) {
      total += poller.pollAll();
    }
    return total;
  }

  int pollEvents(long nowNanos) {
    int total = 0;
    for (int i = 0; i < pollers.length; i++) {
      total += isResting(i) ? 0 : pollers[i].pollEvents(nowNanos);
    }
    return total;
  }

  /** Asks to be woken by the next completion, and returns false if one has come already. */
  boolean arm(long recentNanos) {
    for (int i = 0; i < pollers.length && deviceFailure == null; i++) {
      all.get(i).nic.completions().arm();
    }
    restUntilNanos = recentNanos;
    int count = poll(recentNanos);
    // The turn after a sleep looks everywhere too.
    restUntilNanos = recentNanos;
    return count == 0;
  }

  /** The worker's memory is registered on every device, so the failure of one ends them all. */
  void onDeviceFailed(String cause) {
    for (Poller poller : pollers) {
      poller.handlePolled();
    }
    deviceFailure = cause;
    all.forEach(path -> path.poller.stop());
    engine.listeners.closeAll();
    engine.sessions.all.toList().forEach(session -> session.lifecycle.onDeviceFailed(cause));
    engine.matching.onDeviceFailed(cause);
  }
}
