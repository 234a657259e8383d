package dev.twinwire.core.front;

import dev.twinwire.Worker;
import dev.twinwire.core.util.Alarms;
import dev.twinwire.core.util.Timers;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A future as users see it: its dependents, and its time-outs, also go by the host. */
class TimedFuture<T extends @Nullable Object> extends HostFuture<T> {
  final ProgressLoop loop;

  TimedFuture(ProgressLoop loop, Supplier<String> subject) {
    super(loop.host, loop.spinner, subject);
    this.loop = loop;
  }

  @Override
  public <U extends @Nullable Object> CompletableFuture<U> newIncompleteFuture() {
    return new TimedFuture<>(loop, subject);
  }

  @Override
  public CompletableFuture<T> orTimeout(long timeout, TimeUnit unit) {
    after(unit.toNanos(timeout), () -> completeExceptionally(new TimeoutException()));
    return this;
  }

  @Override
  public CompletableFuture<T> completeOnTimeout(T value, long timeout, TimeUnit unit) {
    after(unit.toNanos(timeout), () -> complete(value));
    return this;
  }

  /** An alarm is an operation that never starts, so only its deadline or the close ends it. */
  private void after(long timeoutNanos, Runnable action) {
    if (isDone()) {
      return;
    }
    long start = host.nanoTime();
    Operation<Void> alarm = Operation.ofVoid(loop, subject, _ -> Worker.BUSY);
    RequestFuture<Void> rung = alarm.in(loop.alarms).within(Math.max(0, timeoutNanos)).submit();
    onEnd(rung::askToCancel);
    rung.onEnd(() -> {
      long left = Math.max(0, timeoutNanos) - (host.nanoTime() - start);
      if (left <= 0) {
        action.run();
      } else if (!isDone()) {
        // The worker has closed, but this stage may depend on something else as well.
        Timers.Timer late = loop.lateAlarms.create(action);
        loop.lateAlarms.set(late, start + Math.min(timeoutNanos, Alarms.LONGEST_NANOS));
        onEnd(() -> loop.lateAlarms.clear(late));
      }
    });
  }
}
