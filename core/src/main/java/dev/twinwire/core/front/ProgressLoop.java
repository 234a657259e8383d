package dev.twinwire.core.front;

import dev.twinwire.RequestFailedException;
import dev.twinwire.Settings;
import dev.twinwire.Status;
import dev.twinwire.Worker;
import dev.twinwire.core.engine.FrontSupport;
import dev.twinwire.core.util.Spinner;
import dev.twinwire.spi.Host;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The progress thread's duty cycle and its end. Other threads may use {@link #execute}, {@link
 * #query}, {@link #close} and what is final, but reach the state behind it only through tasks.
 */
final class ProgressLoop {
  private enum Phase {
    RUNNING,
    /** New requests are refused while the endpoints close. Cancels and frees still come through. */
    DRAINING,
    /** The mailbox is closed, and the worker is closing. */
    STOPPING,
    STOPPED
  }

  final Worker worker;
  final Host host;
  final Settings settings;
  final Spinner spinner;
  final Thread thread = Thread.currentThread();

  /** Some other thread, by which to tell memory that is confined to this one. */
  final Thread creator;

  final Buffers buffers = new Buffers();
  final Links links = new Links(this);
  final BlockingCalls blockingCalls = new BlockingCalls(this);
  final Dispatcher dispatcher;
  final Lane receives;
  final Lane connects;
  final Lane alarms;
  final LateAlarms lateAlarms;

  /** Completes when the worker has closed and every request has ended. */
  final HostFuture<Boolean> stopped;

  private final Mailbox<Runnable> mailbox = new Mailbox<>();
  private final Queue<Runnable> tasks = new ArrayDeque<>();

  /** What the worker's close threw, until a caller has been told. */
  private final AtomicReference<@Nullable RuntimeException> verdict = new AtomicReference<>();

  private volatile @Nullable Throwable crash;
  private Phase phase = Phase.RUNNING;

  ProgressLoop(Worker worker, Host host, Settings settings, Thread creator) {
    this.creator = creator;
    this.worker = worker;
    this.host = host;
    this.settings = settings;
    spinner = new Spinner(host::nanoTime, FrontSupport.spinNanos(host, settings));
    dispatcher = new Dispatcher(worker, host, buffers);
    receives = new Lane(Lane.Kind.INBOUND, settings);
    connects = new Lane(Lane.Kind.INBOUND, settings);
    alarms = new Lane(Lane.Kind.ALARMS, settings);
    lateAlarms = new LateAlarms(host);
    stopped = new HostFuture<>(host, null, () -> "the close of a shared worker");
  }

  /** Queues a task that runs no user's code. Returns false if the worker no longer takes any. */
  boolean execute(Runnable task) {
    Mailbox.Offer offer = mailbox.offer(task);
    if (offer == Mailbox.Offer.QUEUED_FOR_SLEEPER) {
      worker.wake();
    }
    return offer != Mailbox.Offer.REFUSED;
  }

  /** Queues a task that frees memory. A callback's counts even during the close, for the audit. */
  void release(Runnable task) {
    if (!execute(task) && isProgressThread() && phase == Phase.STOPPING) {
      task.run();
    }
  }

  /** Runs a call that needs no peer, after all that was submitted before, and waits for it. */
  <T extends @Nullable Object> T query(String subject, Supplier<T> call) {
    return query(
        subject,
        call,
        () -> {
          throw new IllegalStateException("cannot " + subject + ": " + whyClosed(), crash);
        });
  }

  <T extends @Nullable Object> T query(String subject, Supplier<T> call, Supplier<T> ifClosed) {
    if (isProgressThread()) {
      runTasks();
      return isRunning() ? call.get() : ifClosed.get();
    }
    Callbacks.requireMayWait();
    HostFuture<T> answer = new HostFuture<>(host, spinner, () -> "its worker to " + subject);
    Runnable task =
        () -> {
          try {
            answer.complete(isRunning() ? call.get() : ifClosed.get());
          } catch (RuntimeException | Error thrown) {
            answer.completeExceptionally(thrown);
          }
        };
    return execute(task) ? answer.joinUnwrapped() : ifClosed.get();
  }

  RequestFailedException refusal() {
    return Failures.unstarted(crash == null ? Status.CLOSED : Status.DEVICE_FAILED, whyClosed());
  }

  private String whyClosed() {
    Throwable cause = crash;
    return cause == null ? "the worker is closed" : "the progress thread died of " + cause;
  }

  private boolean isProgressThread() {
    return Thread.currentThread().equals(thread);
  }

  void close() {
    Thread closer = Thread.currentThread();
    execute(() -> beginClose(closer));
    if (Callbacks.mayWait()) {
      stopped.awaitUninterruptibly();
      RuntimeException thrown = verdict.getAndSet(null);
      if (thrown != null) {
        thrown.addSuppressed(new Throwable("the progress thread acted for this caller"));
        throw thrown;
      }
    }
  }

  boolean isFinished() {
    return stopped.isDone() && verdict.get() == null;
  }

  private void beginClose(Thread closer) {
    blockingCalls.close(closer);
    if (isRunning()) {
      phase = Phase.DRAINING;
      dispatcher.refuse(this::refusal);
      links.closeAll();
    }
  }

  void run() {
    BooleanSupplier step = this::step;
    try {
      FrontSupport.onInterlude(worker, this::runTasks);
      while (isRunning() || !links.isEmpty() || blockingCalls.holdUpClose()) {
        if (!step() && !spinner.spin(Host.UNLIMITED, step)) {
          sleep();
        }
      }
    } catch (Throwable thrown) {
      crash = thrown;
      throw thrown;
    } finally {
      stop();
    }
  }

  boolean isRunning() {
    return phase == Phase.RUNNING;
  }

  private boolean step() {
    boolean worked = runTasks();
    worked |= worker.progress() > 0;
    return dispatcher.advance() || worked;
  }

  private boolean runTasks() {
    mailbox.drainTo(tasks);
    boolean worked = !tasks.isEmpty();
    for (Runnable task = tasks.poll(); task != null; task = tasks.poll()) {
      task.run();
    }
    return worked;
  }

  private void sleep() {
    long timeoutNanos = Math.min(dispatcher.nanosToDeadline(), blockingCalls.nanosToDeadline());
    if (timeoutNanos > 0 && mailbox.trySleep()) {
      // A callback may have left the flag set, which would end every sleep at once.
      Thread.interrupted();
      worker.awaitWork(timeoutNanos);
      mailbox.awake();
    }
  }

  /** Takes every step whatever the earlier ones throw, because callers wait for the last. */
  private void stop() {
    phase = Phase.STOPPING;
    mailbox.close(tasks);
    attempt(() -> dispatcher.refuse(this::refusal));
    while (!tasks.isEmpty()) {
      attempt(tasks.remove());
    }
    attempt(() -> dispatcher.failWaiting(_ -> true, this::refusal));
    dispatcher.runDeliveries();
    attempt(buffers::closeArenas);
    attempt(worker::close);
    phase = Phase.STOPPED;
    dispatcher.runDeliveries();
    attempt(() -> dispatcher.failStarted(whyClosed()));
    dispatcher.runDeliveries();
    stopped.complete(true);
  }

  private void attempt(Runnable step) {
    try {
      step.run();
    } catch (RuntimeException thrown) {
      verdict.compareAndSet(null, thrown);
    } catch (Error thrown) {
      if (crash == null) {
        crash = thrown;
        verdict.compareAndSet(null, new IllegalStateException("the worker's close broke", thrown));
      }
    }
  }
}
