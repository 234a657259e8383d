package dev.twinwire.core.front;

import dev.twinwire.Settings;
import dev.twinwire.Status;
import dev.twinwire.core.engine.FrontSupport;
import dev.twinwire.core.stats.Log;
import dev.twinwire.spi.Host;
import dev.twinwire.spi.Waiter;
import java.util.Arrays;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * The thread that watches the progress thread, and runs the worker while that is stuck in a
 * callback, or once it has died. It also keeps a close to its time.
 *
 * <p>It exists from the start and retries whatever fails, because when it is needed there may be no
 * memory, either for a new thread or for a while at all.
 *
 * <p>Only one thread at a time is inside the worker. The deputy gets in only while the progress
 * thread is in the user's code; see {@link Baton}. So a request still ends only when nothing
 * touches its memory. {@link dev.twinwire.SharedWorker} lists when the deputy steps in.
 */
final class Deputy implements Waiter {
  private static final long SECOND = 1_000_000_000;
  private static final long TICK_NANOS = SECOND / 10;

  // The stages of a close that is late, counted from the end of Settings.closeTimeout.
  private static final long ABORT_NANOS = 2 * SECOND;
  private static final long HASTE_NANOS = 7 * SECOND / 2;
  private static final long LIMIT_NANOS = 5 * SECOND;

  /** Completes when the worker has closed and its callbacks have run or stuck. No user sees it. */
  final HostFuture<Boolean> dismissed;

  private final ProgressLoop loop;
  private final Host host;
  private final long closeNanos;
  private final long peerNanos;
  private final Runnable standIn = this::standIn;

  /** How many closes and cancels are pending. */
  private final AtomicInteger urgent = new AtomicInteger();

  private volatile @Nullable Thread thread;
  private volatile long closeDeadline;
  private volatile boolean closing;

  private long callback;
  private long lookedAt;
  private long stuckNanos;
  private boolean reported;
  private boolean connectionsFailed;
  private boolean aborted;
  private boolean borrowed;

  Deputy(ProgressLoop loop, Host host, Settings settings) {
    this.loop = loop;
    this.host = host;
    closeNanos = settings.closeTimeout().toNanos();
    peerNanos = Math.max(settings.peerTimeout().toNanos(), Math.max(closeNanos, SECOND));
    dismissed = new HostFuture<>(host, null, () -> "the close of a shared worker");
  }

  void start() {
    thread = host.startThread("twinwire-deputy", () -> Callbacks.runAsProgressThread(this::run));
  }

  /** Has it look now. Any thread. */
  void alert() {
    Thread sleeper = thread;
    if (sleeper != null) {
      host.unpark(sleeper);
    }
  }

  /** Notes a close or cancel, which may not wait for a callback as long as others. Any thread. */
  void expect(HostFuture<?> ending) {
    urgent.incrementAndGet();
    ending.onEnd(urgent::decrementAndGet);
  }

  /** Starts the clock of the worker's close, unless it runs. Any thread. */
  void onCloseAskedFor() {
    if (!closing) {
      closeDeadline = host.nanoTime() + closeNanos;
      closing = true;
      alert();
    }
  }

  /** Returns when the close that was asked for has used up its time-out. Any thread. */
  long closeDeadline() {
    return closeDeadline;
  }

  /** Returns how much longer the close that was asked for may take. Any thread. */
  long nanosLeftToClose() {
    return closeDeadline + LIMIT_NANOS - host.nanoTime();
  }

  private void run() {
    while (true) {
      long restNanos = TICK_NANOS;
      try {
        restNanos = round();
        if (loop.hasEnded() && loop.relay.isSettled()) {
          dismissed.complete(true);
          return;
        }
      } catch (Throwable thrown) {
        // Until the worker has stopped, the next round takes up where this one broke off.
        loop.onBroken(thrown, borrowed);
      }
      if (restNanos > 0) {
        Thread.interrupted();
        host.park(restNanos, this);
      }
    }
  }

  /** Returns how long to rest. */
  private long round() {
    look();
    if (!aborted && isLateBy(ABORT_NANOS)) {
      loop.callbacks.divert();
      loop.execute(loop.links::abortAll);
      aborted = true;
    }
    tendRelay();
    if (loop.hasEnded() || (!borrowed && !isNeeded())) {
      return !loop.relay.isSettled() ? TICK_NANOS / 10 : hasDeadline() ? TICK_NANOS : SECOND;
    }
    borrowed = borrowed || loop.baton.tryBorrow();
    if (!borrowed) {
      return TICK_NANOS / 100;
    }
    FrontSupport.standIn(loop.worker, standIn);
    borrowed = false;
    loop.baton.giveBack();
    return 0;
  }

  /** A pause of the whole process does not count against the callback. */
  private void look() {
    long now = host.nanoTime();
    long seen = loop.baton.callback();
    if (seen != 0 && seen == callback) {
      stuckNanos += Math.min(now - lookedAt, 2 * TICK_NANOS);
    } else {
      stuckNanos = 0;
      reported = false;
      connectionsFailed = false;
    }
    callback = seen;
    lookedAt = now;
  }

  private boolean isNeeded() {
    if (loop.isDeserted() || reported) {
      return true;
    }
    if (stuckNanos < TICK_NANOS) {
      return false;
    }
    long patience = closing || urgent.get() > 0 ? Math.max(closeNanos, SECOND) : peerNanos;
    StackTraceElement[] stack = loop.thread.getStackTrace();
    if (Arrays.stream(stack).anyMatch(Deputy::isExit)) {
      reported = true;
    } else if (stuckNanos >= patience || isLateBy(0)) {
      reported = true;
      Throwable where = new Throwable("the progress thread is here");
      where.setStackTrace(stack);
      Log.error("a callback does not return, so another thread runs its worker", where);
    }
    return reported;
  }

  /** That call never returns, and waits for the shutdown hooks, which may wait for the worker. */
  private static boolean isExit(StackTraceElement frame) {
    return frame.getClassName().equals("java.lang.Runtime") && frame.getMethodName().equals("exit");
  }

  private boolean isLateBy(long nanos) {
    return closing && host.nanoTime() - closeDeadline >= nanos;
  }

  private void tendRelay() {
    loop.relay.tend(isLateBy(HASTE_NANOS));
  }

  /** Runs the worker for about a tick. */
  private void standIn() {
    if (stuckNanos >= peerNanos && !connectionsFailed && !loop.isOver()) {
      // Otherwise the deputy's answers to their probes would keep peers waiting for ever.
      connectionsFailed = true;
      FrontSupport.failConnections(
          loop.worker, Status.DEVICE_FAILED, "a callback outlasted Settings.peerTimeout");
    }
    if (loop.relay.isSettled()) {
      loop.callbacks.relayDependents();
    }
    long start = host.nanoTime();
    do {
      if (loop.isOver()) {
        loop.stop();
        return;
      }
      boolean worked = loop.step();
      tendRelay();
      if (!worked && !loop.isOver()) {
        boolean idle = connectionsFailed && !closing && loop.relay.isSettled();
        loop.sleep(idle ? Host.UNLIMITED : TICK_NANOS);
      }
    } while (!loop.baton.isWanted() && host.nanoTime() - start < TICK_NANOS);
  }

  @Override
  public String describe() {
    return "the progress thread to need a deputy";
  }

  @Override
  public boolean hasDeadline() {
    return closing || loop.baton.callback() != 0 || loop.isDeserted() || !loop.relay.isSettled();
  }
}
