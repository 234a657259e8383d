package dev.twinwire.benchmarks;

import dev.twinwire.SharedListener;
import dev.twinwire.Twinwire;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.time.Duration;

/**
 * The share of a core that an idle shared worker with one connection uses on the default backend:
 * the CPU time of its progress thread, averaged over both ends.
 */
public final class IdleWorker {
  private static final Duration SPAN = Duration.ofSeconds(10);
  private static final int WORKERS = 2;

  private IdleWorker() {}

  public static void main(String[] args) throws InterruptedException {
    try (Twinwire twinwire = Twinwire.open()) {
      SharedListener listener = twinwire.newSharedWorker().listen(0);
      twinwire.newSharedWorker().connect(listener.address()).flush();
      long before = progressCpuNanos();
      Thread.sleep(SPAN);
      double share = (double) (progressCpuNanos() - before) / WORKERS / (double) SPAN.toNanos();
      System.out.printf("%s: %.3f%% of a core%n", twinwire.backendName(), 100 * share);
    }
  }

  private static long progressCpuNanos() {
    ThreadMXBean threads = ManagementFactory.getThreadMXBean();
    return Thread.getAllStackTraces().keySet().stream()
        .filter(thread -> thread.getName().startsWith("twinwire-"))
        .mapToLong(thread -> threads.getThreadCpuTime(thread.threadId()))
        .sum();
  }
}
