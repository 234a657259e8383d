package dev.twinwire.sim;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.twinwire.spi.Backend;
import dev.twinwire.spi.Device;
import dev.twinwire.spi.Host;
import dev.twinwire.spi.WorkRequest;
import dev.twinwire.spi.WorkStatus;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class SchedulerTest {
  private static final Duration SOON = Duration.ofMillis(200);

  private static SimulationException failureOf(Runnable wait) {
    return catchThrowableOfType(SimulationException.class, wait::run);
  }

  private static void parkForEver(Host host, String what) {
    while (true) {
      host.park(Host.UNLIMITED, End.forEver(what));
    }
  }

  private static String interleaving(long seed) {
    try (Simulation sim = Simulation.create(seed)) {
      StringBuilder order = new StringBuilder();
      SimNode node = sim.addNode();
      for (String name : List.of("a", "b", "c")) {
        node.start(
            name,
            () -> {
              for (int i = 0; i < 5; i++) {
                order.append(name);
                sim.advance(Duration.ZERO);
              }
            });
      }
      sim.run();
      return order.toString();
    }
  }

  @Test
  void seedDecidesTheOrderOfThreads() {
    assertThat(interleaving(1)).hasSize(15).isEqualTo(interleaving(1));
    assertThat(LongStream.range(0, 20).mapToObj(SchedulerTest::interleaving).distinct().count())
        .isGreaterThan(2);
  }

  @Test
  void exceptionOfAProgramEndsTheOwnersWait() {
    try (Simulation sim = Simulation.create(9)) {
      SimNode node = sim.addNode("server");
      AssertionError error = new AssertionError("wrong answer");
      node.start(
          "check",
          () -> {
            throw error;
          });
      SimulationException failure = failureOf(() -> parkForEver(node.backend().host(), "a reply"));
      assertThat(failure.kind()).isEqualTo(SimulationException.Kind.THREAD_FAILED);
      assertThat(failure).hasCause(error).hasMessageContainingAll("seed 9", "\"check\" of server");
    }
  }

  @Test
  void killUnwindsOnlyThatNodesThreads() {
    try (Simulation sim = Simulation.create(1)) {
      SimNode victim = sim.addNode();
      SimNode other = sim.addNode();
      List<String> log = new ArrayList<>();
      victim.start(
          "victim",
          () -> {
            try {
              parkForEver(victim.backend().host(), "nothing");
            } finally {
              log.add("unwound");
            }
          });
      other.start(
          "killer",
          () -> {
            sim.advance(Duration.ofSeconds(1));
            victim.kill();
            sim.advance(Duration.ofSeconds(1));
            log.add("lives");
            other.kill();
            log.add("outlived its own kill");
          });
      sim.run();
      assertThat(log).containsExactly("unwound", "lives");
    }
  }

  @Test
  void hangIsReportedThroughKeepalivesWithWhoWaitsForWhat() {
    try (Pair pair = new Pair(Simulation.builder()).connect()) {
      Host host = pair.a.node.backend().host();
      host.startThread(
          "progress",
          () -> {
            while (true) {
              host.park(1_000_000_000, End.forEver("work to do"));
              pair.a.post(new WorkRequest(1).probe(1));
              pair.a.awaitCompletion();
            }
          });
      SimulationException failure = failureOf(pair.b::awaitCompletion);
      assertThat(failure.kind()).isEqualTo(SimulationException.Kind.HANG);
      assertThat(failure)
          .hasMessageContainingAll(
              "\"main\" waits for: a completion on b", "\"progress\" of a waits for");
      assertThat(pair.sim.elapsed()).isBetween(Duration.ofSeconds(120), Duration.ofSeconds(122));
    }
  }

  @Test
  void deadlinesAndScheduledActionsBeyondTheQuietPeriodAreNoHang() {
    try (Simulation sim = Simulation.create(1)) {
      Host host = sim.addNode().backend().host();
      host.startThread(
          "housekeeping",
          () -> {
            while (true) {
              host.park(10_000_000_000L, End.forEver("work to do"));
            }
          });
      host.park(Duration.ofHours(1).toNanos(), () -> "a deadline");
      Thread main = Thread.currentThread();
      sim.after(Duration.ofHours(1), () -> host.unpark(main));
      host.park(Host.UNLIMITED, End.forEver("the action"));
      assertThat(sim.elapsed()).isEqualTo(Duration.ofHours(2));
    }
  }

  @Test
  void programThatWaitsOutsideIsReportedWithItsStack() {
    try (Simulation sim = Simulation.builder().patience(SOON).build()) {
      sim.addNode().start("stray", SchedulerTest::waitOnALatch);
      SimulationException failure = failureOf(sim::run);
      assertThat(failure.kind()).isEqualTo(SimulationException.Kind.FOREIGN_WAIT);
      assertThat(failure).hasMessageContainingAll("stray", "waitOnALatch");
    }
  }

  private static void waitOnALatch() {
    assertThatThrownBy(new CountDownLatch(1)::await).isInstanceOf(InterruptedException.class);
  }

  @Test
  void ownerThatWaitsOutsideIsReleasedAndTold() {
    Simulation sim = Simulation.builder().patience(SOON).build();
    CompletableFuture<String> future = new CompletableFuture<>();
    sim.addNode().start("completer", () -> future.complete("done"));
    assertThat(future.join()).isEqualTo("done");
    assertThat(failureOf(sim::close)).hasMessageContainingAll("\"main\"", "CompletableFuture.join");
    assertThat(Thread.interrupted()).isTrue();
  }

  @Test
  void interruptEndsAParkAtOnceAndKeepsTheFlag() {
    try (Simulation sim = Simulation.create(1)) {
      Host host = sim.addNode().backend().host();
      List<Object> seen = new ArrayList<>();
      Thread sleeper =
          host.startThread(
              "sleeper",
              () -> {
                host.park(Host.UNLIMITED, End.forEver("an interrupt"));
                seen.add(Thread.currentThread().isInterrupted());
                seen.add(sim.elapsed());
              });
      sim.advance(Duration.ofSeconds(1));
      sleeper.interrupt();
      sim.advance(Duration.ofSeconds(1));
      assertThat(seen).containsExactly(true, Duration.ofSeconds(1));
      assertThat(sleeper.isAlive()).isFalse();
    }
  }

  @Test
  void threadThatIsInterruptedBeforeItRunsSeesTheFlag() {
    try (Simulation sim = Simulation.create(1)) {
      Host host = sim.addNode().backend().host();
      List<Boolean> seen = new ArrayList<>();
      for (int i = 0; i < 200; i++) {
        host.startThread("new", () -> seen.add(Thread.interrupted())).interrupt();
        sim.advance(Duration.ofSeconds(1));
      }
      assertThat(seen).hasSize(200).containsOnly(true);
    }
  }

  @Test
  void parkingWithTheInterruptFlagSetStillLetsTimePass() {
    try (Simulation sim = Simulation.create(1)) {
      Host host = sim.addNode().backend().host();
      Thread.currentThread().interrupt();
      for (int i = 0; i < 5_000; i++) {
        host.park(Host.UNLIMITED, End.forEver("nothing"));
      }
      assertThat(Thread.interrupted()).isTrue();
      assertThat(sim.elapsed()).isGreaterThan(Duration.ofSeconds(1));
    }
  }

  @Test
  void foreignThreadsCanWakeAndUnpark() throws InterruptedException {
    try (Simulation sim = Simulation.builder().patience(Duration.ofSeconds(30)).build()) {
      Backend backend = sim.addNode().backend();
      Device device = backend.open(null);
      Thread main = Thread.currentThread();
      Thread waker = Thread.ofPlatform().start(device::wake);
      device.await(Host.UNLIMITED, () -> "a wake");
      Thread unparker = Thread.ofVirtual().start(() -> backend.host().unpark(main));
      backend.host().park(Host.UNLIMITED, () -> "an unpark");
      waker.join();
      unparker.join();
      assertThat(sim.elapsed()).isLessThan(Duration.ofMillis(1));
    }
  }

  @Test
  void foreignThreadCanDriveADevice() {
    try (Pair pair = new Pair(Simulation.builder()).connect()) {
      pair.a.write(1, pair.b.region, End.BYTES);
      assertThat(CompletableFuture.supplyAsync(pair.a::awaitCompletion).join().status())
          .isEqualTo(WorkStatus.SUCCESS);
    }
  }

  @Test
  void closeEndsSleepingAndUnstartedThreads() {
    Simulation sim = Simulation.create(1);
    Host host = sim.addNode().backend().host();
    Thread asleep = host.startThread("asleep", () -> parkForEver(host, "nothing"));
    sim.advance(Duration.ofSeconds(1));
    AtomicBoolean ran = new AtomicBoolean();
    Thread unstarted = host.startThread("unstarted", () -> ran.set(true));
    sim.close();
    assertThat(List.of(asleep, unstarted)).noneMatch(Thread::isAlive);
    assertThat(ran).isFalse();
  }

  @Test
  void singleThreadedSimulationRefusesThreads() {
    try (Simulation sim = Simulation.builder().singleThreaded(true).build()) {
      assertThatThrownBy(() -> sim.addNode().start("x", () -> {}))
          .hasMessageContaining("single-threaded");
    }
  }
}
