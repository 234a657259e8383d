package dev.twinwire.core.front;

import dev.twinwire.LeakException;
import dev.twinwire.RequestFailedException;
import dev.twinwire.Settings;
import dev.twinwire.Status;
import dev.twinwire.Worker;
import dev.twinwire.core.engine.FrontSupport;
import dev.twinwire.core.stats.Log;
import dev.twinwire.core.util.Alarms;
import dev.twinwire.core.util.Spinner;
import dev.twinwire.core.util.Timers;
import dev.twinwire.spi.Host;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The progress thread's duty cycle and its end. Other threads may use {@link #execute}, {@link
 * #query}, the close and what is final, but reach the state behind it only through tasks. "The
 * progress thread" in this package is whoever holds the {@link Baton}.
 */
final class ProgressLoop {
  private enum Phase {
    RUNNING,
    /** New requests are refused while the endpoints close. Cancels and frees still come through. */
    DRAINING,
    /** The mailbox is closed, and the worker is closing. */
    STOPPING,
    /** The worker has closed, and the last futures are being completed. */
    STOPPED,
    ENDED
  }

  private static final long NEXT_REQUEST_NANOS = 50_000;
  private static final int TURNS_AFTER_WAITING_IN_VAIN = 8;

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
  final Callbacks callbacks = new Callbacks(this);
  final Baton baton;
  final Relay relay;
  final Deputy deputy;
  final Dispatcher dispatcher;
  final Lane receives;
  final Lane connects;
  final Lane alarms;

  /** The time-outs of stages that outlast the worker. */
  final Alarms lateAlarms;

  /** Their actions are tasks: they run no user's code. */
  final Timers timers;

  /** Completes when the worker has closed and every request has ended. */
  final HostFuture<Boolean> stopped;

  private final Mailbox<Runnable> mailbox = new Mailbox<>();
  private final BooleanSupplier hasOffers = mailbox::hasOffers;
  private int turnsNotToWait;

  /** What the worker's close threw, until a caller has been told. */
  private final AtomicReference<@Nullable RuntimeException> verdict = new AtomicReference<>();

  private volatile @Nullable Throwable crash;
  private volatile Phase phase = Phase.RUNNING;
  private volatile boolean deserted;

  /** The query that is being answered, to be asked again if an error cuts that short. */
  private @Nullable Runnable answering;

  private ProgressLoop(Worker worker, Host host, Settings settings, Thread creator) {
    this.creator = creator;
    this.worker = worker;
    this.host = host;
    this.settings = settings;
    spinner = new Spinner(host::nanoTime, FrontSupport.spinNanos(host, settings));
    baton = new Baton(host, thread, worker::wake);
    relay = new Relay(host);
    deputy = new Deputy(this, host, settings);
    dispatcher = new Dispatcher(worker, FrontSupport.counters(worker), host, buffers, callbacks);
    receives = new Lane(Lane.Kind.INBOUND, settings);
    connects = new Lane(Lane.Kind.INBOUND, settings);
    alarms = new Lane(Lane.Kind.ALARMS, settings);
    lateAlarms = new Alarms(host, "twinwire-late-alarms");
    timers = new Timers(host::nanoTime);
    stopped = new HostFuture<>(host, null, () -> "the close of a shared worker");
  }

  /** Makes the calling thread the worker's progress thread, or closes the worker and throws. */
  static ProgressLoop open(Worker worker, Host host, Settings settings, Thread creator) {
    try {
      ProgressLoop loop = new ProgressLoop(worker, host, settings, creator);
      loop.deputy.start();
      return loop;
    } catch (RuntimeException | Error thrown) {
      worker.close();
      throw thrown;
    }
  }

  /** Queues a task that runs no user's code. Returns false if the worker no longer takes any. */
  boolean execute(Runnable task) {
    host.onHandOver();
    Mailbox.Offer offer = mailbox.offer(task);
    if (offer == Mailbox.Offer.QUEUED_FOR_SLEEPER) {
      worker.wake();
    }
    return offer != Mailbox.Offer.REFUSED;
  }

  /** Queues a task that frees memory. A callback's counts even during the close, for the audit. */
  void release(Runnable task) {
    if (!execute(task) && isProgressThread()) {
      reenter(() -> {
        if (phase == Phase.STOPPING) {
          task.run();
        }
        return true;
      });
    }
  }

  /** Lets a callback use the worker. On any other thread, the worker itself refuses the call. */
  <T extends @Nullable Object> T reenter(Supplier<T> call) {
    if (!isProgressThread() || !baton.pickUp()) {
      return call.get();
    }
    try {
      return call.get();
    } catch (Error thrown) {
      // The callback may swallow it, such as an overflow of its stack in the midst of the engine.
      crash = crash == null ? thrown : crash;
      throw thrown;
    } finally {
      baton.putDown();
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
      return reenter(() -> {
        runTasks();
        return isRunning() ? call.get() : ifClosed.get();
      });
    }
    Callbacks.requireMayWait();
    HostFuture<T> answer = new HostFuture<>(host, spinner, () -> "its worker to " + subject);
    Runnable task =
        new Runnable() {
          @Override
          public void run() {
            answering = this;
            try {
              answer.complete(isRunning() ? call.get() : ifClosed.get());
            } catch (RuntimeException thrown) {
              answer.completeExceptionally(thrown);
            }
            answering = null;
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

  /** Returns whether this is the thread that was started as such, and not its deputy. */
  boolean isProgressThread() {
    return Thread.currentThread().equals(thread);
  }

  void startClose() {
    deputy.onCloseAskedFor();
    Thread closer = Thread.currentThread();
    execute(() -> beginClose(closer));
  }

  void close() {
    startClose();
    if (!Callbacks.mayWait()) {
      return;
    }
    deputy.dismissed.awaitUninterruptibly(deputy.nanosLeftToClose());
    if (!hasEnded()) {
      throw new IllegalStateException(
          "the worker did not close in time, and the memory of its pending requests is still in"
              + " use: its device does not let go, or the heap is full",
          crash);
    }
    RuntimeException thrown = verdict.getAndSet(null);
    if (thrown != null) {
      thrown.addSuppressed(new Throwable("the progress thread acted for this caller"));
      throw thrown;
    }
  }

  boolean isFinished() {
    return deputy.dismissed.isDone() && verdict.get() == null;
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
    try {
      FrontSupport.onInterlude(worker, this::runTasks);
      BooleanSupplier step = () -> isOver() || step();
      while (!isOver()) {
        if (!step() && !spinner.spin(Host.UNLIMITED, step)) {
          sleep(Host.UNLIMITED);
        }
        if (dispatcher.takeLoneCallerWoken()) {
          awaitNextRequest();
        }
      }
      stop();
    } catch (Throwable thrown) {
      // Otherwise the deputy closed the worker during a callback, and this is the way out of it.
      if (!hasEnded()) {
        crash = crash == null ? thrown : crash;
        deserted = true;
        baton.putDown();
        throw thrown;
      }
    } finally {
      deputy.alert();
    }
  }

  /**
   * Gives a caller that has just been woken a moment to make its next request. Otherwise the next
   * poll has a software device acknowledge the reply in a packet of its own, at the very time when
   * the caller needs the core. That moment delays what arrives, so it is rare unless it pays.
   */
  private void awaitNextRequest() {
    if (turnsNotToWait > 0) {
      turnsNotToWait--;
    } else if (!spinner.spin(NEXT_REQUEST_NANOS, hasOffers)) {
      turnsNotToWait = TURNS_AFTER_WAITING_IN_VAIN;
    }
  }

  /** Takes what the deputy caught, which breaks the worker if it was in the midst of that. */
  void onBroken(Throwable thrown, boolean inWorker) {
    if (inWorker && crash == null) {
      crash = thrown;
    }
  }

  boolean isRunning() {
    return phase == Phase.RUNNING && crash == null;
  }

  /** Returns whether the duty cycle is over, so that {@link #stop} is next. */
  boolean isOver() {
    if (isRunning()) {
      return false;
    }
    boolean draining = phase == Phase.DRAINING && crash == null;
    return !draining || (links.isEmpty() && !blockingCalls.holdUpClose());
  }

  /** Returns whether the worker has closed, and no future is left for it to complete. */
  boolean hasEnded() {
    return phase == Phase.ENDED;
  }

  /** Returns whether the progress thread has died, and left the rest to the deputy. */
  boolean isDeserted() {
    return deserted;
  }

  boolean step() {
    boolean worked = runTasks();
    worked |= worker.progress() > 0;
    worked |= timers.hasDeadline() && timers.fire(host.nanoTime()) > 0;
    worked |= dispatcher.advance();
    return (!isOver() && callbacks.serveHeld()) || worked;
  }

  private boolean runTasks() {
    mailbox.collect();
    boolean worked = false;
    for (Runnable task = mailbox.take(); task != null; task = mailbox.take()) {
      worked = true;
      task.run();
    }
    return worked;
  }

  void sleep(long longestNanos) {
    long timeoutNanos = Math.min(dispatcher.nanosToDeadline(), blockingCalls.nanosToDeadline());
    timeoutNanos = Math.min(timeoutNanos, longestNanos);
    if (timers.hasDeadline()) {
      timeoutNanos = Math.min(timeoutNanos, timers.nanosUntilNext(host.nanoTime()));
    }
    if (timeoutNanos > 0 && mailbox.trySleep()) {
      // A callback may have left the flag set, which would end every sleep at once.
      Thread.interrupted();
      worker.awaitWork(timeoutNanos);
      mailbox.awake();
    }
  }

  /**
   * Closes the worker and ends every request. If it throws, or sticks in a callback, the deputy
   * does it again from the top; so each step may be repeated.
   */
  void stop() {
    if (hasEnded()) {
      return;
    }
    if (phase != Phase.STOPPED) {
      phase = Phase.STOPPING;
      endUnstarted();
      attempt(buffers::closeArenas);
      if (crash == null) {
        attempt(this::closeWorker);
      }
      // Requests may end only once this has returned.
      FrontSupport.sever(worker);
      if (hasEnded()) {
        return;
      }
      phase = Phase.STOPPED;
    }
    attempt(dispatcher::runDeliveries);
    dispatcher.failRest(whyClosed());
    callbacks.complete(stopped, () -> stopped.complete(true));
    phase = Phase.ENDED;
  }

  private void endUnstarted() {
    mailbox.close();
    if (answering != null) {
      answering.run();
    }
    attempt(() -> blockingCalls.close(thread));
    attempt(() -> dispatcher.refuse(this::refusal));
    for (Runnable task = mailbox.take(); task != null; task = mailbox.take()) {
      attempt(task);
    }
    attempt(() -> dispatcher.failWaiting(_ -> true, this::refusal));
    attempt(dispatcher::runDeliveries);
  }

  private void closeWorker() {
    try {
      worker.close();
    } catch (LeakException leak) {
      if (!callbacks.areDiverted()) {
        throw leak;
      }
      Log.error("a worker closed before the callbacks that may have freed this", leak);
    }
  }

  /** Lets the close go on whatever a step throws, unless it may succeed with more memory. */
  private void attempt(Runnable step) {
    try {
      step.run();
    } catch (RuntimeException thrown) {
      if (!hasEnded() && crash == null) {
        verdict.compareAndSet(null, thrown);
      }
    } catch (OutOfMemoryError thrown) {
      throw thrown;
    } catch (Error thrown) {
      if (crash == null) {
        crash = thrown;
        verdict.compareAndSet(null, new IllegalStateException("the worker's close broke", thrown));
      }
    }
  }
}
