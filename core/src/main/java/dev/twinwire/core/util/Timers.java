package dev.twinwire.core.util;

import java.util.ArrayList;
import java.util.List;
import java.util.function.LongSupplier;

/** A binary heap of timers on an injected clock that may wrap. Ties fire in the order started. */
public final class Timers {
  /** About 73 years: far enough for anybody, near enough that differences cannot overflow. */
  private static final long LONGEST_NANOS = 1L << 61;

  private final LongSupplier clock;
  private final List<Timer> heap = new ArrayList<>();
  private long started;
  private int deadlines;

  public Timers(LongSupplier clock) {
    this.clock = clock;
  }

  /** Returns a timer whose firing ends something that is waited for. */
  public Timer newDeadline(Runnable action) {
    return new Timer(action, true);
  }

  /** Returns a timer for routine work, which goes on even when everything hangs. */
  public Timer newRoutine(Runnable action) {
    return new Timer(action, false);
  }

  public void age(Age age) {
    started = Math.max(started, age.start());
  }

  public boolean hasDeadline() {
    return deadlines > 0;
  }

  /** Returns how long it is until the next timer is due: 0 if one is, the maximum if none runs. */
  public long nanosUntilNext(long nowNanos) {
    return heap.isEmpty() ? Long.MAX_VALUE : Math.max(0, heap.getFirst().dueNanos - nowNanos);
  }

  /** Fires what is due, and returns how many. */
  public int fire(long nowNanos) {
    int fired = 0;
    while (nanosUntilNext(nowNanos) == 0) {
      Timer timer = heap.getFirst();
      timer.stop();
      timer.action.run();
      fired++;
    }
    return fired;
  }

  private void place(Timer timer, int index) {
    heap.set(index, timer);
    timer.index = index;
  }

  /** Puts the timer where it belongs, starting from a hole at the index. */
  private void sift(Timer timer, int index) {
    while (index > 0 && timer.isBefore(heap.get((index - 1) / 2))) {
      place(heap.get((index - 1) / 2), index);
      index = (index - 1) / 2;
    }
    for (int child = 2 * index + 1; child < heap.size(); child = 2 * index + 1) {
      if (child + 1 < heap.size() && heap.get(child + 1).isBefore(heap.get(child))) {
        child++;
      }
      if (!heap.get(child).isBefore(timer)) {
        break;
      }
      place(heap.get(child), index);
      index = child;
    }
    place(timer, index);
  }

  /** A reusable one-shot timer. */
  public final class Timer {
    private final Runnable action;
    private final boolean deadline;
    private long dueNanos;
    private long order;
    private int index = -1;

    private Timer(Runnable action, boolean deadline) {
      this.action = action;
      this.deadline = deadline;
    }

    /** Starts the timer, or starts it again. */
    public void start(long delayNanos) {
      stop();
      dueNanos = clock.getAsLong() + Math.clamp(delayNanos, 0, LONGEST_NANOS);
      order = started++;
      deadlines += deadline ? 1 : 0;
      heap.add(this);
      sift(this, heap.size() - 1);
    }

    public boolean isRunning() {
      return index >= 0;
    }

    public void stop() {
      if (index < 0) {
        return;
      }
      Timer last = heap.removeLast();
      if (index < heap.size()) {
        sift(last, index);
      }
      index = -1;
      deadlines -= deadline ? 1 : 0;
    }

    private boolean isBefore(Timer other) {
      long difference = dueNanos - other.dueNanos;
      return difference != 0 ? difference < 0 : order < other.order;
    }
  }
}
