package dev.twinwire;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.twinwire.sim.Profile;
import dev.twinwire.sim.Simulation;
import dev.twinwire.spi.Backend;
import dev.twinwire.spi.BackendProvider;
import dev.twinwire.spi.TransportException;
import dev.twinwire.tcp.TcpProvider;
import java.net.InetAddress;
import java.util.List;
import java.util.stream.Stream;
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
    assertThat(Backends.select(List.of(slow, simulated, fast), Settings.defaults()).leader())
        .isSameAs(fast.backend);
  }

  @Test
  void autoFallsBackAndLogsWhy() {
    try (Logged logged = new Logged()) {
      assertThat(Backends.select(List.of(slow, missing), Settings.defaults()).leader())
          .isSameAs(slow.backend);
      assertThat(logged.lines)
          .containsExactly("chose the backend slow, because fast is unavailable: no device");
    }
  }

  @Test
  void autoPassesOverADeviceOnWhichNoWorkerFits() {
    Backend cramped =
        simulation.addNode("cramped", Profile.named("irdma").withPinLimit(64 << 10)).backend();
    assertThat(
            Backends.select(List.of(slow, new Provider("fast", 20, cramped)), Settings.defaults())
                .leader())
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
  void autoKeepsTheWildcardOnABackendThatServesEveryAddress() {
    List<BackendProvider> providers = List.of(fast, new TcpProvider());
    Settings.Builder wildcard = Settings.builder().address(InetAddress.ofLiteral("0.0.0.0"));
    assertThat(Backends.select(providers, wildcard.build()).name()).isEqualTo("tcp");
    assertThat(Backends.select(providers, wildcard.device("sim0").build()).name()).isEqualTo("sim");
  }

  @Test
  void bestTakesAllThatStartInTheirOrder() {
    Provider cramped =
        new Provider(
            "fast",
            20,
            simulation.addNode("cramped", Profile.named("irdma").withPinLimit(64 << 10)).backend());
    Settings best = Settings.builder().backend("best").build();
    assertThat(
            Stream.of(fast, missing, cramped)
                .map(nic ->
                    Backends.select(List.of(new TcpProvider(), simulated, nic), best).name()))
        .containsExactly("sim,tcp", "tcp", "tcp");
  }

  @Test
  void aListLeavesOutWhatCannotStartButNotWhatIsMisspelled() {
    List<BackendProvider> providers = List.of(new TcpProvider(), missing, slow);
    try (Logged logged = new Logged()) {
      assertThat(
              Backends.select(providers, Settings.builder().backend("tcp, fast,slow").build())
                  .name())
          .isEqualTo("tcp,sim");
      assertThat(logged.lines)
          .containsExactly("chose the backends tcp,sim, because fast is unavailable: no device");
    }
    assertThatThrownBy(
            () -> Backends.select(providers, Settings.builder().backend("tpc,slow").build()))
        .hasMessageContaining("no backend 'tpc'; the nearest is 'tcp'");
    assertThatThrownBy(
            () -> Backends.select(providers, Settings.builder().backend("best,tcp").build()))
        .hasMessageContaining("cannot be part of a list");
  }

  @Test
  void aWorkerCannotHaveTwoNics() {
    assertThatThrownBy(
            () -> Twinwire.open(List.of(fast.backend, slow.backend), Settings.defaults()))
        .hasMessageContaining("only one that chooses its own memory keys");
  }

  @Test
  void anRdmaDeviceIsChosenByNamePortOrSubnet() {
    assertThat(
            Stream.of("sim0", "sim0:1", "10.0.0.1/32", "sim0:2,sim0")
                .map(device ->
                    Backends.select(List.of(fast), Settings.builder().device(device).build())
                        .deviceAddress()))
        .containsOnly(InetAddress.ofLiteral("10.0.0.1"));
  }

  @Test
  void theInstalledBackendsAreFound() {
    try (Twinwire twinwire = Twinwire.open()) {
      assertThat(twinwire.backendName()).isEqualTo("tcp");
    }
  }

  private record Provider(String name, int rank, Backend backend) implements BackendProvider {
    @Override
    public int pathRank() {
      return rank;
    }

    @Override
    public Backend create() {
      if (backend == null) {
        throw new TransportException(TransportException.Reason.UNAVAILABLE, "no device");
      }
      return backend;
    }
  }
}
