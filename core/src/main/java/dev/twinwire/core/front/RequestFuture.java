package dev.twinwire.core.front;

import dev.twinwire.RequestFailedException;
import dev.twinwire.Status;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The future of one request. Nothing but the request's end completes it. */
final class RequestFuture<T extends @Nullable Object> extends TimedFuture<T> {
  /** Dropped at the end, so that a future which is kept does not keep the memory. */
  private volatile @Nullable Operation<T> operation;

  private volatile @Nullable Consumer<RequestFailedException> onTimeout;

  RequestFuture(ProgressLoop loop, Supplier<String> subject, Operation<T> operation) {
    super(loop, subject);
    this.operation = operation;
  }

  void succeed(T value) {
    operation = null;
    super.complete(value);
  }

  void fail(Throwable failure) {
    operation = null;
    Consumer<RequestFailedException> timedOut = onTimeout;
    if (!(failure instanceof RequestFailedException failed)) {
      super.completeExceptionally(failure);
    } else if (failed.status().equals(Status.CANCELLED)) {
      super.completeExceptionally(new CancellationException(subject.get()).initCause(failed));
    } else if (failed.status().equals(Status.TIMED_OUT) && timedOut != null) {
      timedOut.accept(failed);
    } else {
      super.completeExceptionally(failed);
    }
  }

  void askToCancel() {
    Operation<T> pending = operation;
    if (pending != null) {
      // If this is refused, the close is ending the request anyway.
      loop.execute(() -> loop.dispatcher.cancel(pending));
    }
  }

  @Override
  public boolean cancel(boolean mayInterruptIfRunning) {
    askToCancel();
    loop.deputy.expect(this);
    awaitUnlessInCallback();
    return isCancelled();
  }

  @Override
  public CompletableFuture<T> orTimeout(long timeout, TimeUnit unit) {
    return limit(
        unit.toNanos(timeout),
        failed ->
            super.completeExceptionally(new TimeoutException(subject.get()).initCause(failed)));
  }

  @Override
  public CompletableFuture<T> completeOnTimeout(T value, long timeout, TimeUnit unit) {
    return limit(unit.toNanos(timeout), _ -> super.complete(value));
  }

  private CompletableFuture<T> limit(long timeoutNanos, Consumer<RequestFailedException> action) {
    Operation<T> pending = operation;
    if (pending != null && timeoutNanos < Operation.LONGEST_TIMEOUT_NANOS) {
      long deadline = host.nanoTime() + Math.max(0, timeoutNanos);
      loop.execute(() -> {
        if (loop.dispatcher.shorten(pending, deadline)) {
          onTimeout = action;
        }
      });
    }
    return this;
  }

  @Override
  public boolean complete(T value) {
    throw notFromOutside();
  }

  @Override
  public boolean completeExceptionally(Throwable failure) {
    throw notFromOutside();
  }

  @Override
  public CompletableFuture<T> completeAsync(Supplier<? extends T> supplier, Executor executor) {
    throw notFromOutside();
  }

  @Override
  public void obtrudeValue(T value) {
    throw notFromOutside();
  }

  @Override
  public void obtrudeException(Throwable failure) {
    throw notFromOutside();
  }

  private static UnsupportedOperationException notFromOutside() {
    return new UnsupportedOperationException(
        "only the request's end completes its future, which tells that its memory is free: cancel"
            + " it, or complete a copy() of it");
  }
}
