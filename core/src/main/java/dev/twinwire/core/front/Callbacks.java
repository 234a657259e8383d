package dev.twinwire.core.front;

import dev.twinwire.core.stats.Log;

/** Knows which threads are progress threads, and shields them from users' code. */
final class Callbacks {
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

  /** Catches errors too: a failed assertion in a handler must not end the progress thread. */
  static void runLogged(String what, Runnable body) {
    try {
      body.run();
    } catch (Throwable thrown) {
      Log.error(what + " threw", thrown);
    }
  }
}
