package dev.twinwire.core.front;

import dev.twinwire.core.stats.Log;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The one way into users' code, for whoever holds the {@link Baton}. The progress thread runs that
 * code with the baton down. The {@link Deputy} never runs any, and so cannot get stuck in it.
 */
final class Callbacks {
  private static final ScopedValue<Boolean> PROGRESS_THREAD = ScopedValue.newInstance();

  private final ProgressLoop loop;

  /** Peers' calls that wait for the progress thread to come back. */
  private final Queue<Runnable> heldCalls = new ArrayDeque<>();

  /** The future whose dependents the progress thread is running. */
  private @Nullable HostFuture<?> completing;

  private volatile boolean overdue;

  Callbacks(ProgressLoop loop) {
    this.loop = loop;
  }

  static void runAsProgressThread(Runnable body) {
    ScopedValue.where(PROGRESS_THREAD, true).run(body);
  }

  /** No progress thread may wait, even for another worker: two could wait for each other. */
  static boolean mayWait() {
    return !PROGRESS_THREAD.isBound();
  }

  static void requireMayWait() {
    if (!mayWait()) {
      throw new IllegalStateException(
          "a callback runs on a progress thread and must not wait: use the asynchronous form of"
              + " this call, or hand the work to another thread");
    }
  }

  /** Returns whether users' code has to run on some other thread than this, or not at all. */
  boolean areDiverted() {
    return overdue || !loop.isProgressThread();
  }

  /** Keeps users' code off the progress thread from now on, so that a close ends. Any thread. */
  void divert() {
    overdue = true;
  }

  /** Runs what completes a future, and with it the future's dependents. */
  void complete(HostFuture<?> future, Runnable completion) {
    if (areDiverted()) {
      loop.relay.add(future, completion);
      return;
    }
    completing = future;
    loop.baton.beginCallback();
    try {
      completion.run();
    } finally {
      loop.baton.endCallback();
      completing = null;
    }
  }

  /** Runs a handler, and logs what it throws. */
  void run(String what, Runnable handler) {
    if (areDiverted()) {
      loop.relay.add(null, () -> runLogged(what, handler));
    } else {
      runOutside(what, handler);
    }
  }

  /**
   * Runs a call handler on the progress thread, now or when that is free, and logs what it throws.
   *
   * @param afterwards is given what it threw, or null, and may use the worker; it does not run if
   *     the worker has closed first
   */
  void serve(Runnable handler, Consumer<@Nullable Throwable> afterwards) {
    if (areDiverted() || !heldCalls.isEmpty()) {
      heldCalls.add(() -> serveNow(handler, afterwards));
    } else {
      serveNow(handler, afterwards);
    }
  }

  /** Serves the oldest call that was held, and returns whether there was one. */
  boolean serveHeld() {
    if (heldCalls.isEmpty() || areDiverted()) {
      return false;
    }
    heldCalls.remove().run();
    return true;
  }

  /** Has the dependents run that wait behind the one in which the progress thread is stuck. */
  void relayDependents() {
    if (completing != null) {
      loop.relay.addDependents(completing);
    }
  }

  private void serveNow(Runnable handler, Consumer<@Nullable Throwable> afterwards) {
    Throwable thrown = runOutside("a call handler", handler);
    if (!loop.hasEnded()) {
      afterwards.accept(thrown);
    }
  }

  private @Nullable Throwable runOutside(String what, Runnable handler) {
    loop.baton.beginCallback();
    try {
      return runLogged(what, handler);
    } finally {
      loop.baton.endCallback();
    }
  }

  /** Catches errors too: a failed assertion in a handler must not end the progress thread. */
  private static @Nullable Throwable runLogged(String what, Runnable body) {
    try {
      body.run();
      return null;
    } catch (Throwable thrown) {
      Log.error(what + " threw", thrown);
      return thrown;
    }
  }
}
