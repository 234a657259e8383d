package dev.twinwire.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.InstanceOfAssertFactories.LIST;
import static org.assertj.core.api.InstanceOfAssertFactories.MAP;

import com.fasterxml.jackson.jr.ob.JSON;
import dev.twinwire.scenarios.suite.CaseResult;
import dev.twinwire.sim.Profile;
import dev.twinwire.sim.SimNode;
import dev.twinwire.sim.Simulation;
import dev.twinwire.spi.Backend;
import dev.twinwire.spi.BackendProvider;
import dev.twinwire.spi.Finding;
import dev.twinwire.spi.TransportException;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DoctorCommandTest {
  @Test
  void reportsEveryBackendAndExitsZero() {
    Run run = Run.of("doctor");
    assertThat(run.status()).isZero();
    assertThat(run.out())
        .contains("verbs: ", "tcp: ready", "shm: ", "sim: ready")
        .containsAnyOf("memlock", "libibverbs.so.1 is not installed");
  }

  @Test
  void listsPortsAsJson() throws IOException {
    assertThat(Run.of("doctor", "--backend", "tcp", "--json").json().get("devices"))
        .asInstanceOf(LIST)
        .anySatisfy(port ->
            assertThat(port)
                .asInstanceOf(MAP)
                .containsKeys("name", "port", "mtu", "addresses")
                .containsEntry("active", true));
  }

  @Test
  void foreseesThatNoWorkerFits() {
    try (Simulation simulation =
        Simulation.create(1, Profile.named("irdma").withPinLimit(64 << 10))) {
      Diagnosis diagnosis =
          Diagnosis.of(new Given("cramped", 0, simulation.addNode().backend()), null);
      assertThat(diagnosis.problem())
          .contains("is 64 KiB", "needs up to 320 KiB", "ulimit -l unlimited");
      assertThat(diagnosis.lines()).startsWith("cramped: unavailable");
    }
  }

  @Test
  void noticesADeviceOnWhichNothingConnects() {
    try (Simulation simulation = Simulation.create(1)) {
      SimNode node = simulation.addNode();
      node.rejectConnection(1);
      assertThat(Diagnosis.of(new Given("deaf", 0, node.backend()), null).lines())
          .anyMatch(line -> line.startsWith("  problem  worker: it starts, but"));
    }
  }

  @Test
  void aReportIsOnDiskAfterEachCaseAndOutlivesASuiteThatBreaks(@TempDir Path folder)
      throws IOException {
    Path file = folder.resolve("report.json");
    HostReport report = new HostReport(file, Map.of("devices", List.of()), _ -> {});
    report.add(
        "conformance",
        progress -> {
          progress.accept(CaseResult.of("first", () -> "fine"));
          assertThat(file).content().contains("\"first\"", "\"complete\" : false");
          throw new IllegalStateException("the device went away");
        });
    assertThat(report.finish()).isFalse();
    assertThat(JSON.std.mapFrom(file.toFile()))
        .containsKeys("devices", "system", "conformance", "conformance_error")
        .containsEntry("complete", true);
  }

  @Test
  void aReportThatCannotBeWrittenCostsNoRun(@TempDir Path folder) {
    Run run = Run.of("doctor", "--report", folder.resolve("none/report.json").toString());
    assertThat(run.status()).isEqualTo(2);
    assertThat(run.out()).isEmpty();
  }

  private record Given(String name, int rank, Backend create) implements BackendProvider {}

  @Test
  void givesTheFixForWhatIsMissingOnce() {
    BackendProvider broken =
        new BackendProvider() {
          @Override
          public String name() {
            return "broken";
          }

          @Override
          public int rank() {
            return 0;
          }

          @Override
          public Backend create() {
            throw new TransportException(
                TransportException.Reason.UNAVAILABLE, "no library: install it");
          }

          @Override
          public List<Finding> diagnose() {
            return List.of(
                new Finding("library", "missing", "install it"),
                new Finding("memlock", "unlimited", null));
          }
        };
    assertThat(Diagnosis.of(broken, null).lines())
        .containsExactly(
            "broken: unavailable",
            "  problem  library: missing",
            "           fix: install it",
            "  ok       memlock: unlimited");
  }
}
