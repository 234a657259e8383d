package dev.twinwire;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.twinwire.sim.Profile;
import dev.twinwire.sim.Simulation;
import dev.twinwire.spi.Backend;
import dev.twinwire.spi.BackendProvider;
import dev.twinwire.spi.TransportException;
import java.util.ArrayList;
import java.util.List;
import java.util.logging.Handler;
import java.util.logging.LogRecord;
import java.util.logging.Logger;
import java.util.logging.StreamHandler;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class BackendsTest {
  private final Simulation simulation = Simulation.create(1);
  private final Provider fast = new Provider("fast", 20, simulation.addNode().backend());
  private final Provider slow = new Provider("slow", 10, simulation.addNode().backend());
  private final Provider missing = new Provider("fast", 20, null);
  private final Provider simulated = new Provider("sim", 0, simulation.addNode().backend());

  @AfterEach
  void close() {
    simulation.close();
  }

  @Test
  void autoTakesTheHighestRank() {
    assertThat(Backends.select(List.of(slow, simulated, fast), Settings.defaults()))
        .isSameAs(fast.backend);
  }

  @Test
  void autoFallsBackAndLogsWhy() {
    List<String> lines = new ArrayList<>();
    Handler handler =
        new StreamHandler() {
          @Override
          public void publish(LogRecord record) {
            lines.add(record.getMessage());
          }
        };
    Logger logger = Logger.getLogger("dev.twinwire");
    logger.addHandler(handler);
    try {
      assertThat(Backends.select(List.of(slow, missing), Settings.defaults()))
          .isSameAs(slow.backend);
    } finally {
      logger.removeHandler(handler);
    }
    assertThat(lines)
        .containsExactly("chose the backend slow, because fast is unavailable: no device");
  }

  @Test
  void autoPassesOverADeviceOnWhichNoWorkerFits() {
    Backend cramped =
        simulation.addNode("cramped", Profile.named("irdma").withPinLimit(64 << 10)).backend();
    assertThat(
            Backends.select(List.of(slow, new Provider("fast", 20, cramped)), Settings.defaults()))
        .isSameAs(slow.backend);
  }

  @Test
  void autoNeverTakesTheSimulator() {
    assertThatThrownBy(() -> Backends.select(List.of(simulated, missing), Settings.defaults()))
        .hasMessageContaining("no device");
  }

  @Test
  void aNamedBackendIsNeverSwappedForAnother() {
    assertThatThrownBy(() ->
            Backends.select(List.of(slow, missing), Settings.builder().backend("fast").build()))
        .hasMessage("no device");
    assertThatThrownBy(
            () -> Backends.select(List.of(slow), Settings.builder().backend("typo").build()))
        .hasMessageContainingAll("typo", "[slow]");
  }

  @Test
  void theInstalledBackendsAreFound() {
    try (Twinwire twinwire = Twinwire.open()) {
      assertThat(twinwire.backendName()).isEqualTo("tcp");
    }
  }

  private record Provider(String name, int rank, Backend backend) implements BackendProvider {
    @Override
    public Backend create() {
      if (backend == null) {
        throw new TransportException(TransportException.Reason.UNAVAILABLE, "no device");
      }
      return backend;
    }
  }
}
