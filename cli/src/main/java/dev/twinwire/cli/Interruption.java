package dev.twinwire.cli;

import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Holds the process up after Ctrl-C or SIGTERM, for a moment, so that a command can stop in order.
 */
final class Interruption implements AutoCloseable {
  /** The status that a shell gives a process that Ctrl-C ended. */
  static final int STATUS = 130;

  private static final long GRACE_SECONDS = 3;

  private final Thread hook = new Thread(this::signalled, "twinwire-interruption");
  private final CompletableFuture<Boolean> signal = new CompletableFuture<>();
  private final CountDownLatch closed = new CountDownLatch(1);
  private volatile @Nullable Integer status;

  private Interruption() {}

  static Interruption watch() {
    Interruption interruption = new Interruption();
    Runtime.getRuntime().addShutdownHook(interruption.hook);
    return interruption;
  }

  /** Runs an action on the signal, or now if that has come. */
  @SuppressWarnings("FutureReturnValueIgnored") // The command's own thread meets the same failure.
  void onSignal(Runnable action) {
    signal.thenRun(action);
  }

  /** Throws {@link CancellationException} if the signal has come. */
  void check() {
    if (signal.isDone()) {
      throw new CancellationException();
    }
  }

  /** Replaces the signal's exit status, for a command whose normal end this is. */
  void exitWith(int code) {
    status = code;
  }

  @Override
  public void close() {
    closed.countDown();
    try {
      Runtime.getRuntime().removeShutdownHook(hook);
    } catch (IllegalStateException _) {
      // The hook is running, and ends the process.
    }
  }

  private void signalled() {
    signal.complete(true);
    try {
      Integer chosen = closed.await(GRACE_SECONDS, TimeUnit.SECONDS) ? status : null;
      if (chosen != null) {
        Runtime.getRuntime().halt(chosen);
      }
    } catch (InterruptedException _) {
      Thread.currentThread().interrupt();
    }
  }
}
