package dev.twinwire.cli;

import dev.twinwire.scenarios.suite.Shortage;
import java.nio.charset.StandardCharsets;

/**
 * Ends the process when any thread dies for lack of heap, before that can pass for a failed check.
 * The heap may still be full then, so the report allocates nothing.
 */
final class SmallHeap implements Thread.UncaughtExceptionHandler {
  private final byte[] line = ("twinwire: " + advice() + "\n").getBytes(StandardCharsets.UTF_8);
  private final Runtime runtime = Runtime.getRuntime();

  private SmallHeap() {}

  static String advice() {
    return "the JVM ran out of memory at its limit of "
        + Runtime.getRuntime().maxMemory() / (1 << 20)
        + " MiB; raise -Xmx in TWINWIRE_JAVA_OPTS";
  }

  static void watch() {
    SmallHeap handler = new SmallHeap();
    handler.rehearse();
    Thread.setDefaultUncaughtExceptionHandler(handler);
  }

  /** Code allocates when it is first linked, and so does the JDK's shutdown when it is loaded. */
  private void rehearse() {
    var _ = Shortage.behind(new OutOfMemoryError());
    System.err.write(line, 0, 0);
    runtime.removeShutdownHook(Thread.currentThread());
  }

  @Override
  public synchronized void uncaughtException(Thread thread, Throwable failure) {
    if (Shortage.behind(failure) != null) {
      System.err.write(line, 0, line.length);
      runtime.halt(Exit.USAGE);
    }
    System.err.print("Exception in thread \"" + thread.getName() + "\" ");
    failure.printStackTrace();
  }
}
