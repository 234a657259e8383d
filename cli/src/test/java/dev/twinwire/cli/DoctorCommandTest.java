package dev.twinwire.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.InstanceOfAssertFactories.LIST;
import static org.assertj.core.api.InstanceOfAssertFactories.MAP;

import dev.twinwire.spi.Backend;
import dev.twinwire.spi.BackendProvider;
import dev.twinwire.spi.Finding;
import dev.twinwire.spi.TransportException;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;

class DoctorCommandTest {
  @Test
  void reportsEveryBackendAndExitsZero() {
    Run run = Run.of("doctor");
    assertThat(run.status()).isZero();
    assertThat(run.out())
        .contains("verbs: ", "tcp: ready", "sim: ready")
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
