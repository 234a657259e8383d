package dev.twinwire.core.front;

import static dev.twinwire.core.front.Pair.bytes;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.twinwire.Buffer;
import dev.twinwire.RemoteRegion;
import dev.twinwire.RequestFailedException;
import dev.twinwire.Right;
import dev.twinwire.Settings;
import dev.twinwire.SharedEndpoint;
import dev.twinwire.SharedExposure;
import dev.twinwire.Status;
import dev.twinwire.Twinwire;
import dev.twinwire.sim.Profile;
import dev.twinwire.sim.Resources;
import dev.twinwire.sim.SimNode;
import dev.twinwire.sim.Simulation;
import dev.twinwire.sim.SimulationException;
import dev.twinwire.spi.Host;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;

/** The front under the simulator's scheduler, over several seeds. */
class SimulatedFrontTest {
  private static final int SEEDS = Integer.getInteger("twinwire.seeds", 2);

  @Nested
  class Operations extends OperationsContract {
    Operations() {
      super(SimulatedFrontTest::overSeeds);
    }
  }

  @Nested
  class Service extends ServiceContract {
    Service() {
      super(SimulatedFrontTest::overSeeds);
    }
  }

  @Nested
  class Endings extends EndingContract {
    Endings() {
      super(SimulatedFrontTest::overSeeds);
    }
  }

  @Nested
  class Reconnecting extends ReconnectingContract {
    Reconnecting() {
      super(SimulatedFrontTest::overSeeds);
    }
  }

  @Test
  void seedDecidesTheWholeRunOfManyThreads() throws Exception {
    Pair.Program program =
        p -> {
          p.server.handle(1, call -> call.reply(call.body()));
          List<CompletableFuture<?>> callers = new ArrayList<>();
          for (int i = 1; i <= 4; i++) {
            int size = i * 10_000;
            callers.add(
                p.fork(() ->
                        p.toServer
                            .callAsync(1, bytes(size))
                            .thenApply(MemorySegment::byteSize)
                            .get())
                    .result());
          }
          callers.forEach(CompletableFuture::join);
        };
    long digest = run(1, Settings.defaults(), program);
    for (int again = 0; again < 5; again++) {
      assertThat(run(1, Settings.defaults(), program)).isEqualTo(digest);
    }
    assertThat(run(3, Settings.defaults(), program)).isNotEqualTo(digest);
  }

  @Test
  void waitThatCannotEndIsReportedWithWhatItWaitsFor() {
    assertThatThrownBy(() -> run(1, Settings.defaults(), p -> p.server.receive(42, bytes(1))))
        .isInstanceOf(SimulationException.class)
        .hasMessageContaining("receive of tag 42 from any peer");
  }

  @Test
  void deadlineFarBeyondTheQuietPeriodIsNoHang() throws Exception {
    run(
        1,
        Settings.defaults(),
        p ->
            assertThat(Pair.status(p.listener.withTimeout(Duration.ofMinutes(5)).acceptAsync()))
                .isEqualTo(Status.TIMED_OUT));
  }

  @Test
  void exposureToOneEndpointWorksFromThatOneAlone() throws Exception {
    run(
        0,
        Settings.defaults(),
        p -> {
          try (Buffer buffer = p.server.allocate(8);
              SharedExposure exposure = p.toClient.expose(buffer.segment(), Set.of(Right.WRITE))) {
            p.toClient.flush();
            RemoteRegion region = RemoteRegion.of(exposure.descriptor());
            p.toServer.write(Pair.random(8), region, 0);
            SharedEndpoint other = p.client.connect(p.listener.address());
            assertThatThrownBy(() -> other.write(bytes(8), region, 0))
                .isInstanceOf(RequestFailedException.class);
            Pair.assertSame(buffer.segment(), Pair.random(8));
          }
        });
  }

  @Test
  void callWakesASleepingWorkerWithoutWaitingForItsNextTimer() {
    overSeeds(
        Settings.defaults(),
        p -> {
          Host host = p.twinwire.host();
          p.server.handle(1, call -> call.reply(call.body()));
          for (int round = 0; round < 10; round++) {
            host.park(Duration.ofMillis(37).toNanos(), () -> "the workers to fall asleep");
            long start = host.nanoTime();
            p.toServer.call(1, bytes(8));
            assertThat(Duration.ofNanos(host.nanoTime() - start))
                .as("virtual time")
                .isLessThan(Duration.ofMillis(20));
          }
        });
  }

  static void overSeeds(Settings settings, Pair.Program program) {
    for (int seed = 0; seed < SEEDS; seed++) {
      try {
        run(seed, settings, program);
      } catch (Exception | AssertionError failure) {
        throw new AssertionError("seed " + seed + ": " + failure, failure);
      }
    }
  }

  private static long run(int seed, Settings settings, Pair.Program program) throws Exception {
    try (Simulation simulation =
        Simulation.create(seed, seed % 2 == 0 ? Profile.rxe() : Profile.strict())) {
      SimNode node = simulation.addNode();
      Host host = node.backend().host();
      try (Pair pair =
          new Pair(Twinwire.open(node.backend(), settings), condition -> poll(host, condition))) {
        program.run(pair);
      }
      assertThat(simulation.violations()).isEmpty();
      assertThat(node.resources()).isEqualTo(Resources.NONE);
      return simulation.digest();
    }
  }

  static void poll(Host host, BooleanSupplier condition) {
    for (int round = 0; !condition.getAsBoolean(); round++) {
      assertThat(round).as("rounds of waiting for a condition").isLessThan(5000);
      host.park(1_000_000, () -> "a condition");
    }
  }
}
