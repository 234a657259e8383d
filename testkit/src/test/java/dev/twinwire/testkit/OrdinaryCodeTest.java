package dev.twinwire.testkit;

import static java.util.concurrent.TimeUnit.HOURS;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.twinwire.SharedEndpoint;
import dev.twinwire.SharedWorker;
import dev.twinwire.Twinwire;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Executors, the clock and plain futures behave on the simulator as they do in production. */
@SuppressWarnings("FutureReturnValueIgnored") // Those tasks are judged by their effects.
class OrdinaryCodeTest {
  private static final Duration DAY = Duration.ofDays(1);

  /** Each of these holds on the simulator and on a real backend. */
  static final class Anywhere {
    @ClusterTest(seeds = 3)
    void runsInOrderAndReportsOutcomes(Cluster cluster) throws Exception {
      Twinwire twinwire = cluster.addNode("node").twinwire();
      List<Integer> order = new ArrayList<>();
      try (ScheduledExecutorService one = twinwire.newScheduledExecutor(1)) {
        Instant start = twinwire.clock().instant();
        Future<Instant> late = one.schedule(twinwire.clock()::instant, 20, MILLISECONDS);
        IntStream.range(0, 100).forEach(i -> one.execute(() -> order.add(i)));
        assertThat(late.get()).isAfter(start.plusMillis(10));

        Callable<Integer> broken = () -> Integer.parseInt("x");
        assertThatThrownBy(one.submit(broken)::get).hasCauseInstanceOf(NumberFormatException.class);
        assertThat(one.invokeAny(List.of(broken, () -> 2))).isEqualTo(2);
        assertThat(one.invokeAll(List.of(broken, () -> 2)))
            .map(Future::state)
            .containsExactly(Future.State.FAILED, Future.State.SUCCESS);

        Future<?> far = one.schedule(() -> {}, 1, HOURS);
        assertThatThrownBy(() -> far.get(1, MILLISECONDS)).isInstanceOf(TimeoutException.class);
        assertThat(far.cancel(false)).isTrue();
        one.schedule(() -> order.add(100), 5, MILLISECONDS);
        one.scheduleAtFixedRate(() -> {}, 0, 1, HOURS);
      }
      assertThat(order).isEqualTo(IntStream.rangeClosed(0, 100).boxed().toList());
    }

    @ClusterTest(seeds = 3)
    void closesWithItsContext(Cluster cluster) throws Exception {
      Twinwire twinwire = cluster.addNode("node").twinwire();
      SharedWorker worker = twinwire.newSharedWorker();
      ScheduledExecutorService one = twinwire.newScheduledExecutor(1);
      CompletableFuture<Boolean> started = new CompletableFuture<>();
      Future<?> running =
          one.submit(() -> {
            try (var _ = worker.allocate(8)) {
              started.complete(true);
              cluster.sleep(DAY);
            }
            return 0;
          });
      List<Future<?>> dropped = List.of(one.submit(() -> {}), one.schedule(() -> {}, 1, HOURS));
      started.join();
      twinwire.close();

      assertThatThrownBy(running::get).hasCauseInstanceOf(InterruptedException.class);
      dropped.forEach(f -> assertThatThrownBy(f::get).isInstanceOf(CancellationException.class));
      assertThat(one.awaitTermination(30, SECONDS)).isTrue();
      assertThatThrownBy(() -> twinwire.executor().execute(() -> {}))
          .isInstanceOf(RejectedExecutionException.class);
      assertThatThrownBy(() -> twinwire.newScheduledExecutor(1)).hasMessageContaining("closed");
    }

    @ClusterTest(seeds = 3)
    void cancelInterruptsOnlyItsOwnTask(Cluster cluster) throws Exception {
      ScheduledExecutorService one = cluster.addNode("node").twinwire().newScheduledExecutor(1);
      CompletableFuture<Boolean> started = new CompletableFuture<>();
      Future<?> spinning =
          one.submit(() -> {
            started.complete(true);
            while (!Thread.currentThread().isInterrupted()) {
              cluster.director.host.park(DAY.toNanos(), () -> "a cancel");
            }
          });
      Future<Boolean> next = one.submit(Thread::interrupted);
      started.get();
      assertThat(spinning.cancel(true)).isTrue();
      assertThat(next.get()).isFalse();
    }
  }

  static final class Sample {
    private interface Wait {
      void on(CompletableFuture<?> future) throws Exception;
    }

    private static void gather(Cluster cluster, Wait wait) throws Exception {
      Twinwire server = cluster.addNode("server").twinwire();
      SharedWorker worker = server.newSharedWorker();
      worker.handle(1, call -> server.executor().execute(() -> call.reply(call.body())));
      Node client = cluster.addNode("client");
      SharedEndpoint endpoint =
          client.twinwire().newSharedWorker().connect(worker.listen(0).address());
      MemorySegment body = MemorySegment.ofArray(new byte[1]);
      Executor executor = client.twinwire().executor();
      List<Task<Void>> programs = new ArrayList<>();
      for (String name : List.of("a", "b", "c")) {
        programs.add(
            client.start(
                name,
                () -> {
                  for (int i = 0; i < 3; i++) {
                    var first = endpoint.callAsync(1, body);
                    var second = endpoint.callAsync(1, body);
                    wait.on(CompletableFuture.anyOf(first, second));
                    wait.on(CompletableFuture.allOf(first, second));
                    assertThat(first.isDone() && second.isDone()).isTrue();
                    wait.on(CompletableFuture.runAsync(() -> client.note(name), executor));
                    assertThat(Thread.interrupted()).isFalse();
                  }
                }));
      }
      for (Task<Void> program : programs) {
        program.join();
      }
      throw new AssertionError(Samples.DIGEST + cluster.simulation().digest());
    }

    @ClusterTest
    void joins(Cluster cluster) throws Exception {
      gather(cluster, CompletableFuture::join);
    }

    @ClusterTest
    void gets(Cluster cluster) throws Exception {
      gather(cluster, CompletableFuture::get);
    }

    @ClusterTest
    void getsWithALimit(Cluster cluster) throws Exception {
      gather(cluster, future -> future.get(1, HOURS));
    }

    @ClusterTest
    void getsWhatNothingCompletes(Cluster cluster) throws Exception {
      cluster.addNode("idle").twinwire().newSharedWorker();
      new CompletableFuture<>().get();
    }

    @ClusterTest
    void waitsForItself(Cluster cluster) throws Exception {
      ScheduledExecutorService one = cluster.addNode("node").twinwire().newScheduledExecutor(1);
      one.submit(() -> one.submit(() -> {}).get()).get();
    }

    @ClusterTest
    void taskThrows(Cluster cluster) throws InterruptedException {
      cluster.addNode("node").twinwire().executor().execute(() -> Integer.parseInt("a bug"));
      cluster.sleep(DAY);
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "runsInOrderAndReportsOutcomes",
        "closesWithItsContext",
        "cancelInterruptsOnlyItsOwnTask"
      })
  void executorKeepsItsContractOnBothKindsOfHost(String method) {
    for (String backend : List.of("backend=sim", "backend=tcp")) {
      Runs result = Runs.of(Anywhere.class, method, backend);
      assertThat(result.failures()).isEmpty();
      assertThat(result.passed()).isPositive();
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"joins", "gets", "getsWithALimit"})
  void waitsOnPlainFuturesRepeatWithTheSeed(String method) {
    for (int seed = 0; seed < 4; seed++) {
      assertThat(Runs.of(Sample.class, method, "seed=" + seed).failure())
          .hasMessageContainingAll(Samples.DIGEST, "It replays");
    }
  }

  @ParameterizedTest
  @CsvSource({
    "getsWhatNothingCompletes, Sample.getsWhatNothingCompletes",
    "waitsForItself, waits for: the result of an executor's task",
    "taskThrows, a bug"
  })
  void brokenTestFailsWithTheCause(String method, String cause) {
    assertThat(Runs.of(Sample.class, method).failure()).hasMessageContaining(cause);
  }

  /** Knows nothing of Twinwire, or of tests. */
  record Lease(InstantSource clock, Instant end) {
    CompletableFuture<Instant> expiry(ScheduledExecutorService timer) {
      CompletableFuture<Instant> expired = new CompletableFuture<>();
      long millis = Duration.between(clock.instant(), end).toMillis();
      timer.schedule(() -> expired.complete(clock.instant()), millis, MILLISECONDS);
      return expired;
    }
  }

  @ClusterTest(seeds = 3)
  void leaseExpiresAfterAnHour(Cluster cluster) {
    Twinwire twinwire = cluster.addNode("node").twinwire();
    Instant end = twinwire.clock().instant().plusSeconds(3600);
    Lease lease = new Lease(twinwire.clock(), end);
    assertThat(lease.expiry(twinwire.newScheduledExecutor(1)).join()).isAfterOrEqualTo(end);
  }

  @ClusterTest(seeds = 3)
  void periodicTasksKeepTimeAndDieWithTheirNode(Cluster cluster) throws InterruptedException {
    Node node = cluster.addNode("node");
    ScheduledExecutorService two = node.twinwire().newScheduledExecutor(2);
    AtomicInteger atRate = new AtomicInteger();
    AtomicInteger withDelay = new AtomicInteger();
    Runnable second = () -> cluster.simulation().advance(Duration.ofSeconds(1));
    two.scheduleAtFixedRate(() -> tick(atRate, second), 0, 2, SECONDS);
    two.scheduleWithFixedDelay(() -> tick(withDelay, second), 0, 2, SECONDS);
    cluster.sleep(Duration.ofMillis(12_500));
    two.submit(() -> tick(atRate, second));
    node.kill();
    cluster.sleep(Duration.ofMinutes(1));
    assertThat(List.of(atRate.get(), withDelay.get())).containsExactly(7, 5);
  }

  private static void tick(AtomicInteger count, Runnable work) {
    count.incrementAndGet();
    work.run();
  }

  @ClusterTest(seeds = 3)
  void killEndsWaitsOnPlainFutures(Cluster cluster) throws InterruptedException {
    Node node = cluster.addNode("node");
    CompletableFuture<String> never = new CompletableFuture<>();
    List<Task<String>> waiters =
        List.of(node.submit("join", never::join), node.submit("get", never::get));
    cluster.sleep(Duration.ofSeconds(1));
    node.kill();
    waiters.forEach(task -> assertThatThrownBy(task::join).hasMessageContaining("did not return"));
    cluster.addNode("other").startDaemon("interrupted at the end", never::get);
  }

  @ClusterTest(seeds = 3)
  void joinKeepsAnInterruptForLater(Cluster cluster) {
    ScheduledExecutorService timer = cluster.addNode("node").twinwire().newScheduledExecutor(1);
    Thread test = Thread.currentThread();
    for (long interruptAfter : new long[] {0, 1}) {
      CompletableFuture<Boolean> done = new CompletableFuture<>();
      timer.schedule(() -> done.complete(true), 2, SECONDS);
      if (interruptAfter == 0) {
        test.interrupt();
      } else {
        timer.schedule(test::interrupt, interruptAfter, SECONDS);
      }
      assertThat(done.join()).isTrue();
      assertThat(Thread.interrupted()).isTrue();
    }
  }

  @ClusterTest(seeds = 3)
  void computingOnTheCommonPoolTakesNoVirtualTime(Cluster cluster) throws Exception {
    cluster.addNode("idle").twinwire().newSharedWorker();
    Duration before = cluster.simulation().elapsed();
    assertThat(CompletableFuture.supplyAsync(() -> 1).join()).isOne();
    assertThat(CompletableFuture.supplyAsync(() -> 1).get()).isOne();
    assertThat(IntStream.range(0, 1000).parallel().sum()).isEqualTo(499_500);
    assertThat(cluster.simulation().elapsed()).isEqualTo(before);
  }

  @ClusterTest(seeds = 1)
  void limitOfAGetEndsAWaitThatNothingElseWill(Cluster cluster) {
    assertThatThrownBy(() -> new CompletableFuture<>().get(200, MILLISECONDS))
        .isInstanceOf(TimeoutException.class);
  }
}
