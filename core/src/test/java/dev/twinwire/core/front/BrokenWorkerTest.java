package dev.twinwire.core.front;

import static dev.twinwire.core.front.Pair.LARGE;
import static dev.twinwire.core.front.Pair.bytes;
import static dev.twinwire.core.front.Pair.failure;
import static dev.twinwire.core.front.Pair.status;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.twinwire.Settings;
import dev.twinwire.SharedEndpoint;
import dev.twinwire.SharedListener;
import dev.twinwire.SharedWorker;
import dev.twinwire.Status;
import dev.twinwire.Twinwire;
import dev.twinwire.sim.Resources;
import dev.twinwire.sim.SimNode;
import dev.twinwire.sim.Simulation;
import dev.twinwire.sim.SimulationException;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Workers whose progress thread meets an error, or ends the process. */
class BrokenWorkerTest {
  private volatile Set<String> failing = Set.of();

  @ParameterizedTest
  @ValueSource(strings = {"QueuePair.post", "Device.pollEvent", "Device.await"})
  void errorOfTheDeviceEndsEveryRequestAndFreesEverything(String call) throws Exception {
    try (Simulation simulation = Simulation.create(1);
        Twinwire healthy = Twinwire.open(simulation.addNode().backend(), Settings.defaults())) {
      SimNode node = simulation.addNode();
      SharedWorker worker = breakable(node);
      SharedEndpoint endpoint = worker.connect(healthy.newSharedWorker().listen(0).address());
      SharedListener listener = worker.listen(0);
      List<CompletableFuture<?>> pending = new ArrayList<>();
      pending.add(listener.acceptAsync());
      pending.add(worker.receiveAsync(1, bytes(1)));
      pending.add(endpoint.sendAsync(1, bytes(LARGE)));
      simulation.advance(Duration.ofMillis(10));
      failing = Set.of(call);
      pending.add(endpoint.sendAsync(2, bytes(LARGE)));
      expectDeath(simulation);
      assertThat(pending).map(Pair::status).containsOnly(Status.DEVICE_FAILED);
      assertThat(node.resources()).isEqualTo(Resources.NONE);
      assertThat(failure(() -> worker.receive(3, bytes(1))).detail())
          .contains("died of", "a test's fault");
      assertThatThrownBy(() -> worker.allocate(1)).hasRootCauseMessage("a test's fault");
      endpoint.close();
      listener.close();
      worker.close();
      assertThat(simulation.violations()).isEmpty();
    }
  }

  @Test
  void requestsStayPendingWhileTheirConnectionCannotBeDestroyed() throws Exception {
    try (Simulation simulation = Simulation.create(1);
        Twinwire healthy = Twinwire.open(simulation.addNode().backend(), Settings.defaults())) {
      SharedWorker worker = breakable(simulation.addNode());
      SharedEndpoint endpoint = worker.connect(healthy.newSharedWorker().listen(0).address());
      var send = endpoint.sendAsync(1, bytes(LARGE));
      simulation.advance(Duration.ofMillis(10));
      failing = Set.of("Device.await", "QueuePair.close");
      expectDeath(simulation);
      assertThatThrownBy(worker::close).hasMessageContaining("still in use");
      assertThat(send).isNotDone();
      failing = Set.of();
      assertThat(status(send)).isEqualTo(Status.DEVICE_FAILED);
      worker.close();
    }
  }

  private SharedWorker breakable(SimNode node) {
    var backend =
        Tapped.backend(
            node.backend(),
            call -> {
              if (failing.contains(call)) {
                throw new InternalError("a test's fault");
              }
            });
    return Twinwire.open(backend, Settings.defaults()).newSharedWorker();
  }

  private static void expectDeath(Simulation simulation) {
    assertThatThrownBy(() -> simulation.advance(Duration.ofSeconds(5)))
        .isInstanceOf(SimulationException.class)
        .hasRootCauseMessage("a test's fault");
  }

  @ParameterizedTest
  @ValueSource(strings = {"exit", "heap", "stack", "logger"})
  void processEnds(String mishap, @TempDir Path directory) throws Exception {
    Path output = directory.resolve("output");
    String path =
        System.getProperty("java.class.path")
            + File.pathSeparator
            + System.getProperty("jdk.module.path", "");
    String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
    Process process =
        new ProcessBuilder(java, "-Xmx32m", "-cp", path, Mishaps.class.getName(), mishap)
            .redirectErrorStream(true)
            .redirectOutput(output.toFile())
            .start();
    try {
      assertThat(process.waitFor(40, TimeUnit.SECONDS)).as(Files.readString(output)).isTrue();
      assertThat(Files.readString(output)).contains(Mishaps.ALL_ENDED);
    } finally {
      process.destroyForcibly();
    }
  }
}
