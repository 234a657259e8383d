package dev.twinwire.core.task;

import dev.twinwire.spi.Host;
import java.util.concurrent.Callable;
import java.util.concurrent.CancellationException;
import java.util.concurrent.Delayed;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.RunnableScheduledFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.LongUnaryOperator;
import org.jspecify.annotations.Nullable;

/** A task and its future, whose waits and times are the host's. */
final class Job<V extends @Nullable Object> implements RunnableScheduledFuture<V> {
  /** Who has to act on what becomes of it. */
  interface Owner {
    /** A periodic job has run, and has its next time. */
    void onRepeat(Job<?> job);

    void onEnd(Job<?> job);
  }

  private sealed interface Outcome<V extends @Nullable Object> {}

  private record Value<V extends @Nullable Object>(V value) implements Outcome<V> {}

  private record Thrown<V extends @Nullable Object>(Throwable cause) implements Outcome<V> {}

  private record Cancelled<V extends @Nullable Object>() implements Outcome<V> {}

  final long serial;

  private final Host host;
  private final Owner owner;
  private final Callable<V> body;
  private final @Nullable LongUnaryOperator nextDue;
  private final Sleepers sleepers;
  private final AtomicReference<@Nullable Outcome<V>> outcome = new AtomicReference<>();
  private final AtomicReference<@Nullable Thread> runner = new AtomicReference<>();
  private final AtomicBoolean interrupting = new AtomicBoolean();
  private volatile long dueNanos;

  /** A periodic job has a function from one due time to the next. */
  Job(
      Host host,
      Owner owner,
      long serial,
      Callable<V> body,
      long dueNanos,
      @Nullable LongUnaryOperator nextDue) {
    this.host = host;
    this.owner = owner;
    this.serial = serial;
    this.body = body;
    this.dueNanos = dueNanos;
    this.nextDue = nextDue;
    sleepers = new Sleepers(host, "the result of an executor's task");
  }

  long dueNanos() {
    return dueNanos;
  }

  @Override
  public void run() {
    if (!runner.compareAndSet(null, Thread.currentThread())) {
      return;
    }
    try {
      if (!isDone()) {
        V value = body.call();
        if (nextDue == null) {
          end(new Value<>(value));
        }
      }
    } catch (Throwable thrown) {
      end(new Thrown<>(thrown));
    } finally {
      runner.set(null);
      // A cancel's interrupt must not reach this thread's next task.
      while (interrupting.get()) {
        Thread.onSpinWait();
      }
    }
    if (nextDue != null && !isDone()) {
      dueNanos = nextDue.applyAsLong(dueNanos);
      owner.onRepeat(this);
    }
  }

  @Override
  public boolean cancel(boolean mayInterruptIfRunning) {
    host.onHandOver();
    if (!outcome.compareAndSet(null, new Cancelled<>())) {
      return false;
    }
    if (mayInterruptIfRunning) {
      interrupting.set(true);
      Thread running = runner.get();
      if (running != null) {
        running.interrupt();
      }
      interrupting.set(false);
    }
    announceEnd();
    return true;
  }

  private void end(Outcome<V> how) {
    if (outcome.compareAndSet(null, how)) {
      announceEnd();
    }
  }

  private void announceEnd() {
    sleepers.wakeAll();
    owner.onEnd(this);
  }

  /** Returns whether it has ended in time. */
  private boolean await(long timeoutNanos) throws InterruptedException {
    return sleepers.await(this::isDone, timeoutNanos);
  }

  @Override
  public V get() throws InterruptedException, ExecutionException {
    await(Host.UNLIMITED);
    return result();
  }

  @Override
  public V get(long timeout, TimeUnit unit)
      throws InterruptedException, ExecutionException, TimeoutException {
    if (!await(unit.toNanos(timeout))) {
      throw new TimeoutException("the task has not ended");
    }
    return result();
  }

  private V result() throws ExecutionException {
    return switch (outcome.get()) {
      case Value<V> returned -> returned.value();
      case Thrown<V> thrown -> throw new ExecutionException(thrown.cause());
      case Cancelled<V> _ -> throw new CancellationException("the task was cancelled");
      case null -> throw new IllegalStateException("the task has not ended");
    };
  }

  @Override
  public boolean isDone() {
    return outcome.get() != null;
  }

  boolean isRunning() {
    return runner.get() != null;
  }

  boolean hasSucceeded() {
    return outcome.get() instanceof Value;
  }

  @Override
  public boolean isCancelled() {
    return outcome.get() instanceof Cancelled;
  }

  @Override
  public boolean isPeriodic() {
    return nextDue != null;
  }

  @Override
  public long getDelay(TimeUnit unit) {
    return unit.convert(dueNanos - host.nanoTime(), TimeUnit.NANOSECONDS);
  }

  @Override
  public int compareTo(Delayed other) {
    return other instanceof Job<?> job
        ? Long.signum(dueNanos - job.dueNanos)
        : Long.compare(getDelay(TimeUnit.NANOSECONDS), other.getDelay(TimeUnit.NANOSECONDS));
  }
}
