package dev.twinwire.sim;

import dev.twinwire.spi.Host;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.concurrent.TimeUnit;

/**
 * Virtual time and what is due in it. Its monitor guards all the state of one simulation.
 *
 * <p>The simulator has four layers, all under this object's monitor: time (this, {@link Agenda},
 * {@link Task}), threads ({@link Scheduler}, {@link Watchdog}), memory ({@link AddressSpace},
 * {@link Pages}, {@link SimRegion}) and the NIC ({@link Requester}, {@link Lane}, {@link
 * Responder}, {@link Connector}).
 */
final class World {
  /** Longer spans never end. Sums of a few of these cannot overflow. */
  static final long FOR_EVER = 1L << 60;

  private static final int POLL_NANOS = 2_000;
  private static final long MAX_POLL_NANOS = 1_000_000;
  private static final int POLL_GROWTH = 128;

  private record Trigger(long event, long order, Runnable action) {}

  final Settings settings;
  final Dice dice;
  final Pace pace;
  final Agenda agenda = new Agenda();
  final Observers observers = new Observers(this);
  final Tracer tracer;
  final Scheduler scheduler;

  private final List<Task> held = new ArrayList<>();
  private final PriorityQueue<Trigger> triggers =
      new PriorityQueue<>(
          Comparator.comparingLong(Trigger::event).thenComparingLong(Trigger::order));
  private long triggersAdded;
  private long now;
  private long events;
  private long lastProgress;
  private long lastStir;
  private boolean stepping;
  private volatile boolean closed;

  World(Settings settings) {
    this.settings = settings;
    dice = new Dice(settings.seed());
    pace = new Pace(dice);
    tracer = new Tracer(this, settings.traceLimit());
    scheduler = new Scheduler(this);
  }

  /** Converts a span given by the user, which may be too long for a {@code long}. */
  static long nanos(Duration span) {
    if (span.isNegative()) {
      throw new IllegalArgumentException("a span of time cannot be negative: " + span);
    }
    return Math.min(TimeUnit.NANOSECONDS.convert(span), FOR_EVER);
  }

  /** Returns the nanoseconds since the start. */
  long now() {
    return now;
  }

  long nanoTime() {
    return settings.clockOrigin() + now;
  }

  long events() {
    return events;
  }

  boolean isStepping() {
    return stepping;
  }

  boolean isClosed() {
    return closed;
  }

  void markClosed() {
    closed = true;
  }

  /** Begins a call that needs a running simulation. */
  void enter() {
    scheduler.enter();
    if (closed) {
      throw new IllegalStateException("the simulation is closed");
    }
  }

  void requireMayWait() {
    if (stepping) {
      throw new IllegalStateException("an action or observer must not wait or step");
    }
  }

  /** Notes something other than a keepalive or housekeeping, which postpones a hang report. */
  void progress() {
    lastProgress = now;
    lastStir = now;
  }

  /** Notes that a wait ran out by design, so that the time it took was not a hang. */
  void deadlinePassed() {
    lastProgress = now;
  }

  long lastProgress() {
    return lastProgress;
  }

  /** Notes anything that a polling thread may want to react to soon. */
  void stir() {
    lastStir = now;
  }

  /**
   * Returns how long an empty poll takes: a small share of the time for which nothing has happened.
   * So a thread that serves many devices gets round to each before much time passes, and yet a
   * distant time-out is reached in a few thousand polls.
   */
  long pollNanos() {
    return 1 + Math.min((now - lastStir) / POLL_GROWTH, MAX_POLL_NANOS) + dice.below(POLL_NANOS);
  }

  /** Schedules the task after a random time, unless it is already pending. */
  void kick(Task task, Pace.Stage stage) {
    if (!task.isPending()) {
      agenda.add(task, now + pace.nanos(stage));
    }
  }

  void schedule(Task task, long delayNanos) {
    agenda.remove(task);
    agenda.add(task, now + Math.clamp(delayNanos, 0, FOR_EVER));
  }

  void cancel(Task task) {
    agenda.remove(task);
  }

  /** Lets a task that was blocked try again. */
  void release(Task task) {
    if (task.position == Task.HELD) {
      schedule(task, pace.nanos(Pace.Stage.WIRE));
    }
  }

  void releaseAll() {
    held.forEach(this::release);
    held.clear();
  }

  long nanosToNext() {
    return agenda.isEmpty() ? Host.UNLIMITED : agenda.first().due - now;
  }

  /** Moves the clock to the first task and runs it. */
  void runNext() {
    Task task = agenda.first();
    agenda.remove(task);
    now = task.due;
    if (task.isBlocked()) {
      task.position = Task.HELD;
      held.add(task);
      return;
    }
    stepping = true;
    try {
      task.run();
      if (!(task instanceof SimThread)) {
        lastStir = now;
        events++;
        fireTriggers();
      }
    } finally {
      stepping = false;
    }
  }

  /** Runs what is due within the span, and no thread. */
  void runFor(long nanos) {
    long end = now + nanos;
    while (nanosToNext() <= end - now) {
      runNext();
    }
    now = end;
  }

  void afterEvents(long count, Runnable action) {
    triggers.add(new Trigger(events + Math.min(count, FOR_EVER), triggersAdded++, action));
  }

  void after(long delayNanos, Runnable action) {
    Task task =
        new Task() {
          @Override
          void run() {
            perform(action);
          }

          @Override
          boolean promisesChange() {
            return true;
          }
        };
    schedule(task, delayNanos);
  }

  private void fireTriggers() {
    while (!triggers.isEmpty() && triggers.element().event() <= events) {
      perform(triggers.remove().action());
    }
  }

  private void perform(Runnable action) {
    progress();
    callOut("an action", action);
    scheduler.joins.stir();
  }

  /** Runs a user's code, which may not wait, and reports what it throws. */
  void callOut(String what, Runnable code) {
    boolean wasStepping = stepping;
    stepping = true;
    try {
      code.run();
    } catch (RuntimeException | Error e) {
      scheduler.report(SimulationException.Kind.CALLBACK_FAILED, what + " threw " + e, e);
    } finally {
      stepping = wasStepping;
    }
  }
}
