package dev.twinwire.core.front;

import dev.twinwire.RequestFailedException;
import dev.twinwire.core.util.Spinner;
import dev.twinwire.spi.Host;
import dev.twinwire.spi.Waiter;
import java.util.Queue;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A future that waits through the host, and refuses to wait on a progress thread. */
class HostFuture<T extends @Nullable Object> extends CompletableFuture<T> {
  private record Sleep(Supplier<String> subject, boolean hasDeadline) implements Waiter {
    @Override
    public String describe() {
      return subject.get();
    }
  }

  final Host host;

  /** Says what is waited for. It outlives the request, so it holds on to no memory. */
  final Supplier<String> subject;

  private final @Nullable Spinner spinner;
  private final AtomicReference<@Nullable Queue<Thread>> sleepers = new AtomicReference<>();

  HostFuture(Host host, @Nullable Spinner spinner, Supplier<String> subject) {
    this.host = host;
    this.spinner = spinner;
    this.subject = subject;
  }

  @Override
  public T get() throws InterruptedException, ExecutionException {
    await(Host.UNLIMITED);
    return super.get();
  }

  @Override
  public T get(long timeout, TimeUnit unit)
      throws InterruptedException, ExecutionException, TimeoutException {
    if (!await(unit.toNanos(timeout))) {
      throw new TimeoutException("still pending: " + subject.get());
    }
    return super.get();
  }

  @Override
  public T join() {
    awaitUninterruptibly();
    return super.join();
  }

  /** Waits like {@link #join}, but throws a failure as the call that caused it would have. */
  final T joinUnwrapped() {
    try {
      return join();
    } catch (CompletionException | CancellationException wrapper) {
      Throwable cause = wrapper;
      while (cause instanceof CompletionException || cause instanceof CancellationException) {
        cause = cause.getCause();
      }
      if (cause instanceof RequestFailedException failed) {
        // The progress thread's stack says nothing about this request.
        throw new RequestFailedException(
            failed.status(),
            failed.effect(),
            failed.detail(),
            failed.truncated(),
            failed.errorCode());
      }
      if (cause instanceof RuntimeException thrown) {
        thrown.addSuppressed(new Throwable("the progress thread acted for this caller"));
        throw thrown;
      }
      if (cause instanceof Error error) {
        throw error;
      }
      throw wrapper;
    }
  }

  /** Returns false, with the flag set, if the thread was interrupted first. */
  final boolean awaitUnlessInterrupted() {
    try {
      return await(Host.UNLIMITED);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      return false;
    }
  }

  /** For calls that end something: in a callback they only start to. */
  final void awaitUnlessInCallback() {
    if (Callbacks.mayWait()) {
      awaitUninterruptibly();
    }
  }

  final void awaitUninterruptibly() {
    awaitUninterruptibly(Host.UNLIMITED);
  }

  final void awaitUninterruptibly(long timeoutNanos) {
    boolean timed = timeoutNanos != Host.UNLIMITED && !isDone();
    long start = timed ? host.nanoTime() : 0;
    boolean interrupted = false;
    while (true) {
      try {
        await(timed ? timeoutNanos - (host.nanoTime() - start) : timeoutNanos);
        break;
      } catch (InterruptedException e) {
        interrupted = true;
      }
    }
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
  }

  /** Runs the dependents of a completed future that no other thread has got round to. */
  @SuppressWarnings("NullAway") // The value is not used, since the future has one.
  final void runDependents() {
    if (isDone()) {
      super.complete(null);
    }
  }

  /** Returns whether the future completed in time. */
  private boolean await(long timeoutNanos) throws InterruptedException {
    if (isDone() || timeoutNanos <= 0) {
      return isDone();
    }
    Callbacks.requireMayWait();
    long start = host.nanoTime();
    Thread self = Thread.currentThread();
    // A virtual thread that spins keeps others off its carrier, and parks cheaply anyway.
    if (spinner != null && !self.isVirtual() && spinner.spin(timeoutNanos, this::isDone)) {
      return true;
    }
    Queue<Thread> queue = sleepers();
    queue.add(self);
    try {
      return sleep(start, timeoutNanos);
    } finally {
      queue.remove(self);
    }
  }

  private boolean sleep(long start, long timeoutNanos) throws InterruptedException {
    boolean timed = timeoutNanos != Host.UNLIMITED;
    Waiter waiter = new Sleep(subject, timed);
    while (!isDone()) {
      if (Thread.interrupted()) {
        throw new InterruptedException();
      }
      long left = timed ? timeoutNanos - (host.nanoTime() - start) : Host.UNLIMITED;
      if (left <= 0) {
        return false;
      }
      host.park(left, waiter);
    }
    return true;
  }

  /** One dependent wakes all sleepers, so that polling with timed waits piles nothing up. */
  private Queue<Thread> sleepers() {
    Queue<Thread> created = new ConcurrentLinkedQueue<>();
    Queue<Thread> existing = sleepers.compareAndExchange(null, created);
    if (existing != null) {
      return existing;
    }
    onEnd(() -> {
      // This allocates nothing, so it works on a full heap.
      for (Thread sleeper = created.poll(); sleeper != null; sleeper = created.poll()) {
        host.unpark(sleeper);
      }
    });
    return created;
  }

  @SuppressWarnings("FutureReturnValueIgnored") // The dependent only repeats this outcome.
  final void onEnd(Runnable action) {
    handle((_, _) -> {
      action.run();
      return true;
    });
  }
}
