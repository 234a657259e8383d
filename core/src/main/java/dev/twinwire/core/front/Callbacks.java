package dev.twinwire.core.front;

import java.lang.System.Logger.Level;

/** Knows which threads are progress threads, and shields them from users' code. */
final class Callbacks {
  private static final System.Logger LOG = System.getLogger("dev.twinwire");
  private static final ScopedValue<Boolean> PROGRESS_THREAD = ScopedValue.newInstance();

  private Callbacks() {}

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

  static void runLogged(String what, Runnable body) {
    try {
      body.run();
    } catch (Throwable thrown) {
      log(what, thrown);
    }
  }

  static void log(String what, Throwable thrown) {
    LOG.log(Level.WARNING, what + " threw", thrown);
  }
}
