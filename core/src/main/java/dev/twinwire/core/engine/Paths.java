package dev.twinwire.core.engine;

import dev.twinwire.core.device.AtomicRelay;
import dev.twinwire.core.device.Nics;
import dev.twinwire.spi.QueuePair;
import java.util.List;
import java.util.stream.IntStream;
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

  /** A review reads the exact clock, which costs as much as an empty turn. */
  private static final int TURNS_PER_REVIEW = 8;

  /** Best first. */
  final List<Path> all;

  private final Engine engine;
  private final Poller[] pollers;

  /** Set if there is just one, which then needs no decisions. */
  private final @Nullable Poller only;

  private final long[] busyUntilNanos;

  /**
   * Sets of paths, a bit for each: those that cost a system call to poll; those of them that are
   * idle beside a busy one; those that the next turn leaves alone; those that have had something
   * since the last review; and those that have been polled since their events were taken.
   */
  private final int software;

  private int mayRest;
  private int resting;
  private int heard;
  private int polled;

  private int turnsUntilReview;
  private long restUntilNanos;
  private @Nullable String deviceFailure;

  Paths(Engine engine, Nics nics) {
    this.engine = engine;
    all = nics.all.stream().map(nic -> new Path(engine, nic)).toList();
    pollers = all.stream().map(path -> path.poller).toArray(Poller[]::new);
    only = pollers.length == 1 ? pollers[0] : null;
    software =
        IntStream.range(0, pollers.length).map(i -> all.get(i).nic.isHardware() ? 0 : 1 << i).sum();
    busyUntilNanos = new long[pollers.length];
  }

  /** Returns why the devices are of no more use; null while they work. */
  @Nullable String deviceFailure() {
    return deviceFailure;
  }

  /** Handles completions until there is enough for a turn, and returns how many. */
  int poll() {
    return only != null ? only.poll() : pollSeveral();
  }

  private int pollSeveral() {
    if (--turnsUntilReview < 0) {
      review();
    }
    int total = 0;
    for (int i = 0; i < pollers.length; i++) {
      if ((resting & 1 << i) == 0) {
        int count = pollers[i].poll();
        heard |= count > 0 ? 1 << i : 0;
        total += count;
      }
    }
    polled |= ~resting;
    resting = mayRest;
    return total;
  }

  /** Finds the idle paths, and lets this turn poll them if that is due. */
  private void review() {
    long now = engine.host.nanoTime();
    int idle = 0;
    for (int i = 0; i < pollers.length; i++) {
      if ((heard & 1 << i) != 0) {
        busyUntilNanos[i] = now + BUSY_NANOS;
      }
      idle |= isWithin(busyUntilNanos[i] - now, BUSY_NANOS) ? 0 : 1 << i;
    }
    heard = 0;
    turnsUntilReview = TURNS_PER_REVIEW - 1;
    mayRest = Integer.bitCount(idle) < pollers.length ? idle & software : 0;
    resting = isWithin(restUntilNanos - now, IDLE_POLL_NANOS) ? mayRest : 0;
    if (resting == 0) {
      restUntilNanos = now + IDLE_POLL_NANOS;
    }
  }

  /** The clock may start anywhere, so a time that was never set must not look far ahead. */
  private static boolean isWithin(long aheadNanos, long mostNanos) {
    return aheadNanos > 0 && aheadNanos <= mostNanos;
  }

  /** Handles every completion that was queued when it was called. */
  int pollAll() {
    polled = -1;
    int total = 0;
    for (Poller poller : pollers) {
      total += poller.pollAll();
    }
    return total;
  }

  /** A path that has not been polled since it was last asked has nothing new. */
  int pollEvents(long nowNanos) {
    if (only != null) {
      return only.pollEvents(nowNanos);
    }
    int total = 0;
    for (int i = 0; i < pollers.length; i++) {
      total += (polled & 1 << i) != 0 ? pollers[i].pollEvents(nowNanos) : 0;
    }
    polled = 0;
    return total;
  }

  /** Asks to be woken by the next completion, and returns false if one has come already. */
  boolean arm() {
    if (engine.nics.relay != null) {
      // A worker that has time to sleep keeps no peer waiting.
      engine.nics.relay.takeProgress();
    }
    for (int i = 0; i < pollers.length && deviceFailure == null; i++) {
      all.get(i).nic.completions().arm();
    }
    wakeAll();
    int count = poll();
    wakeAll();
    return count == 0;
  }

  /** Has the next poll look everywhere. */
  private void wakeAll() {
    resting = 0;
    turnsUntilReview = Math.max(1, turnsUntilReview);
  }

  /**
   * Tells the peers whose atomics wait for the NIC that this worker is alive. Between slow
   * callbacks an atomic takes several of them, which its sender would take for silence.
   */
  void reassureWaitingPeers() {
    AtomicRelay relay = engine.nics.relay;
    if (relay != null && relay.takeProgress()) {
      relay.waitingQueuePairs().forEach(this::reassure);
    }
  }

  private void reassure(QueuePair queuePair) {
    for (Path path : all) {
      Session session = path.sessions.get(queuePair.number());
      if (session != null && queuePair.equals(session.connection.queuePair())) {
        session.giveSignOfLife();
        // The next callback may come before the connection's turn.
        session.advance();
      }
    }
  }

  /** The worker's memory is registered on every device, so the failure of one ends them all. */
  void onDeviceFailed(String cause) {
    for (Poller poller : pollers) {
      poller.handlePolled();
    }
    deviceFailure = cause;
    all.forEach(path -> path.poller.stop());
    engine.listeners.onDeviceFailed(cause);
    engine.sessions.all.toList().forEach(session -> session.lifecycle.onDeviceFailed(cause));
    engine.matching.onDeviceFailed(cause);
  }
}
