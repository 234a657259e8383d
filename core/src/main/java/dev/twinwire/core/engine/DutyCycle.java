package dev.twinwire.core.engine;

import dev.twinwire.core.util.Timers;
import dev.twinwire.spi.Waiter;
import dev.twinwire.spi.internal.PollingClock;
import java.util.List;
import java.util.function.BooleanSupplier;

/**
 * The order in which a worker does things, and when it may sleep.
 *
 * <p>It reads the time after every callback. It polls the device and fires timers between callbacks
 * about once a millisecond, so a backlog of callbacks costs no connection.
 */
final class DutyCycle implements Waiter {
  /** While completions keep coming, timers and events are looked at once in this many turns. */
  private static final int BUSY_TURNS_PER_TICK = 16;

  /** Callbacks run for this long, and one more, before the device is looked after again. */
  static final long SLICE_NANOS = 1_000_000;

  private static final long RETRY_NANOS = 100_000;
  private static final long LONGEST_TIDY_NANOS = 1_000_000_000;
  private static final int MOST_LINES_IN_REPORT = 40;

  private final Engine engine;
  private final PollingClock clock;
  private final Timers.Timer tidyTimer;
  private int turnsUntilTick;
  private boolean callerHasDeadline;
  private long lastTickNanos;
  private long lastTurnNanos;
  private final BooleanSupplier interlude = this::interlude;
  private Runnable onInterlude = () -> {};

  DutyCycle(Engine engine) {
    this.engine = engine;
    clock = new PollingClock(engine.host);
    tidyTimer = engine.timers.newRoutine(this::tidy);
  }

  void start() {
    tidyTimer.start(Math.min(LONGEST_TIDY_NANOS, engine.settings.keepaliveInterval().toNanos()));
  }

  /** Sets what else must go on between slow callbacks. It must run no user's code. */
  void onInterlude(Runnable action) {
    onInterlude = action;
  }

  /** Does one turn. If it returns 0, timers and events have been looked at too. */
  int turn() {
    boolean refusedBefore = engine.work.wasRefused();
    engine.work.startTurn();
    // What the user queued leaves first, and what callbacks queue leaves last.
    engine.sessions.advanceReady();
    int work = engine.paths.poll();
    // One slow callback in each turn must not hold up events and timers for a whole count.
    long now = clock.nanoTime();
    boolean wasSlow = now - lastTurnNanos >= SLICE_NANOS;
    lastTurnNanos = now;
    if (work == 0 || --turnsUntilTick < 0 || wasSlow) {
      work += tick(now);
    }
    work += engine.requests.deliver(interlude);
    engine.sessions.advanceReady();
    boolean more = engine.work.wasRefused() ? !refusedBefore : hasWork();
    return work + engine.work.posts() + (more ? 1 : 0);
  }

  void sleep(long timeoutNanos) {
    if (engine.requests.hasEnded()
        || engine.sessions.hasNewDrain()
        || (!engine.work.wasRefused() && hasWork())) {
      return;
    }
    turnsUntilTick = 0;
    if (!engine.paths.arm()) {
      return;
    }
    long nanos = Math.min(timeoutNanos, engine.timers.nanosUntilNext(engine.host.nanoTime()));
    callerHasDeadline = timeoutNanos != Long.MAX_VALUE;
    if (nanos > 0) {
      engine.nics.await(engine.work.wasRefused() ? Math.min(nanos, RETRY_NANOS) : nanos, this);
      lastTickNanos = engine.host.nanoTime();
    }
  }

  @Override
  public String describe() {
    List<String> lines = engine.describePending();
    StringBuilder text =
        new StringBuilder("the worker on " + engine.nics.address().getHostAddress());
    text.append(" has ").append(lines.size()).append(" pending requests");
    lines.stream().limit(MOST_LINES_IN_REPORT).forEach(line -> text.append("\n  ").append(line));
    return text.toString();
  }

  @Override
  public boolean hasDeadline() {
    return callerHasDeadline || engine.timers.hasDeadline();
  }

  private boolean hasWork() {
    return engine.requests.hasEnded()
        || engine.sessions.hasNewDrain()
        || !engine.sessions.ready.isEmpty();
  }

  /**
   * Does all of a turn but its callbacks, if they have had their time, so that peers see us alive.
   */
  private boolean interlude() {
    long now = clock.nanoTime();
    // A stand-in may have closed the worker during the callback.
    if (now - lastTickNanos < SLICE_NANOS || engine.door.isClosed()) {
      return false;
    }
    onInterlude.run();
    engine.sessions.advanceReady();
    tick(now);
    engine.sessions.advanceReady();
    // A poll that takes a whole slice must still leave the callbacks theirs.
    lastTickNanos = engine.host.nanoTime();
    return true;
  }

  private int tick(long now) {
    boolean late = now - lastTickNanos >= SLICE_NANOS;
    lastTickNanos = now;
    turnsUntilTick = late ? 0 : BUSY_TURNS_PER_TICK;
    int work = late ? engine.paths.pollAll() : 0;
    work += engine.paths.pollEvents(now) + engine.kept.poll() + engine.errands.run();
    // The polling clock may lag, which must make no timer late.
    long exact =
        engine.timers.nanosUntilNext(now) > PollingClock.MOST_LAG_NANOS
            ? now
            : engine.host.nanoTime();
    if (engine.sessions.isAnyDraining() || engine.timers.nanosUntilNext(exact) == 0) {
      // What has arrived counts before any time-out, and before a queue pair is destroyed.
      work += engine.paths.pollAll();
      work += engine.timers.fire(exact);
      work += engine.sessions.reap();
    }
    if (late) {
      engine.paths.reassureWaitingPeers();
    }
    engine.memory.cache.reap();
    return work;
  }

  void tidy() {
    engine.staging.tidy();
    engine.memory.tidy();
    engine.exposures.sweep();
    if (engine.nics.relay != null) {
      engine.nics.relay.tidy();
    }
    start();
  }
}
