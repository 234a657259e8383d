package dev.twinwire.core.front;

import dev.twinwire.SharedEndpoint;
import dev.twinwire.SharedWorker;
import dev.twinwire.Twinwire;
import java.lang.foreign.MemorySegment;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;

/**
 * Measures the thread-safe front on the default backend, with both ends in this process: what idle
 * workers cost, and how throughput grows from 1 to 8 threads. A program, not a test.
 */
public final class FrontCosts {
  private static final Duration SPAN = Duration.ofMillis(700);
  private static final Duration IDLE_SPAN = Duration.ofSeconds(10);
  private static final int REPEATS = 5;
  private static final int WINDOW = 256;

  /** Does some operations, and returns how many. */
  private interface Work {
    int run(int thread, MemorySegment memory) throws InterruptedException;
  }

  private FrontCosts() {}

  public static void main(String[] args) throws Exception {
    try (Twinwire twinwire = Twinwire.open()) {
      SharedWorker server = twinwire.newSharedWorker();
      server.handle(1, call -> call.reply(call.body()));
      SharedEndpoint endpoint = twinwire.newSharedWorker().connect(server.listen(0).address());
      Work calls =
          (_, memory) -> {
            endpoint.call(1, memory.asSlice(0, 8));
            return 1;
          };
      Work messages = (thread, memory) -> exchangeWindow(endpoint, server, thread, memory);
      System.out.println("backend " + twinwire.backendName());
      if (!List.of(args).contains("--idle-only")) {
        System.out.println("per second, by threads: median (least to most)");
        report("blocking calls, platform threads", false, calls);
        report("blocking calls, virtual threads", true, calls);
        report("asynchronous messages, platform threads", false, messages);
      }
      reportIdle();
    }
  }

  private static int exchangeWindow(
      SharedEndpoint from, SharedWorker to, int tag, MemorySegment memory) {
    List<CompletableFuture<?>> pending = new ArrayList<>(2 * WINDOW);
    for (int i = 0; i < WINDOW; i++) {
      pending.add(to.receiveAsync(tag, memory.asSlice(8, 8)));
      pending.add(from.sendAsync(tag, memory.asSlice(0, 8)));
    }
    pending.reversed().forEach(CompletableFuture::join);
    return WINDOW;
  }

  private static void report(String name, boolean virtual, Work work) throws Exception {
    System.out.println(name);
    for (int warmUp = 0; warmUp < REPEATS; warmUp++) {
      rate(2, virtual, work);
    }
    for (int threads = 1; threads <= 8; threads *= 2) {
      long[] rates = new long[REPEATS];
      for (int i = 0; i < REPEATS; i++) {
        rates[i] = rate(threads, virtual, work);
      }
      Arrays.sort(rates);
      System.out.printf(
          "  %d: %,d (%,d to %,d)%n", threads, rates[REPEATS / 2], rates[0], rates[REPEATS - 1]);
    }
  }

  private static long rate(int threads, boolean virtual, Work work) throws Exception {
    List<Future<Long>> counts = new ArrayList<>();
    long start = System.nanoTime();
    Thread.Builder builder = virtual ? Thread.ofVirtual() : Thread.ofPlatform();
    try (ExecutorService executor = Executors.newThreadPerTaskExecutor(builder.factory())) {
      for (int t = 0; t < threads; t++) {
        int thread = t;
        counts.add(executor.submit(() -> repeat(work, thread, start)));
      }
    }
    long nanos = System.nanoTime() - start;
    long total = 0;
    for (Future<Long> count : counts) {
      total += count.get();
    }
    return Math.round(total * 1e9 / (double) nanos);
  }

  private static long repeat(Work work, int thread, long start) throws InterruptedException {
    MemorySegment memory = MemorySegment.ofArray(new byte[16]);
    long done = 0;
    while (System.nanoTime() - start < SPAN.toNanos()) {
      done += work.run(thread, memory);
    }
    return done;
  }

  private static void reportIdle() throws InterruptedException {
    long before = progressCpuNanos();
    Thread.sleep(IDLE_SPAN);
    double share = (double) (progressCpuNanos() - before) / 2 / (double) IDLE_SPAN.toNanos();
    System.out.printf("idle worker with one connection: %.3f%% of a core%n", 100 * share);
  }

  private static long progressCpuNanos() {
    return Thread.getAllStackTraces().keySet().stream()
        .filter(thread -> thread.getName().equals("twinwire-progress"))
        .mapToLong(
            thread -> ManagementFactory.getThreadMXBean().getThreadCpuTime(thread.threadId()))
        .sum();
  }
}
