package dev.twinwire.scenarios.conformance;

import static org.assertj.core.api.Assertions.assertThat;

import dev.twinwire.scenarios.suite.CaseResult;
import dev.twinwire.scenarios.suite.SuiteResult;
import dev.twinwire.sim.Profile;
import dev.twinwire.spi.Backend;
import dev.twinwire.spi.BackendProvider;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ServiceLoader;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ConformanceTest {
  @ParameterizedTest
  @CsvSource({
    "rxe,1,3",
    "rxe,2,3",
    "strict,1,3",
    "strict,2,3",
    "tiny,1,35",
    "tiny,2,35",
    "mlx5,1,3",
    "bnxt,1,19",
    "irdma,1,36",
    "qedr,1,19",
    "mana,1,41",
    "mlx5-64k,2,3"
  })
  void theSimulatorConforms(String profile, long seed, int skipped) {
    SuiteResult result = run(Subject.simulated(Profile.named(profile), seed));
    assertThat(result.cases()).filteredOn(CaseResult::status, CaseResult.Status.FAILED).isEmpty();
    assertThat(result.count(CaseResult.Status.SKIPPED)).isEqualTo(skipped);
  }

  @Test
  void tcpConforms() {
    Backend tcp =
        ServiceLoader.load(BackendProvider.class).stream()
            .map(ServiceLoader.Provider::get)
            .filter(provider -> provider.name().equals("tcp"))
            .findFirst()
            .orElseThrow()
            .create();
    SuiteResult result = run(Subject.real(tcp, null));
    assertThat(result.cases()).filteredOn(CaseResult::status, CaseResult.Status.FAILED).isEmpty();
    assertThat(result.cases())
        .filteredOn(CaseResult::status, CaseResult.Status.SKIPPED)
        .extracting(CaseResult::name)
        .filteredOn(name -> !name.startsWith("fault-"))
        .isSubsetOf("register-at-pin-limit", "register-writable-file", "rnr-is-no-silence");
  }

  @Test
  void everyCaseWithAnOutcomeHasOneRow() {
    assertThat(Conformance.cases()).extracting(Case::name).doesNotHaveDuplicates();
    assertThat(Deviations.TABLE)
        .extracting(Deviations.Row::name)
        .containsExactlyInAnyOrderElementsOf(
            Conformance.cases().stream().filter(Case::hasOutcome).map(Case::name).toList());
  }

  @Test
  void theManualShowsTheSameTable() throws IOException {
    StringBuilder table = new StringBuilder("| case | observes |");
    for (Deviations.Column column : Deviations.Column.values()) {
      table.append(" ").append(column.title()).append(" |");
    }
    table.append("\n|---|---|").append("---|".repeat(Deviations.Column.values().length));
    for (Deviations.Row row : Deviations.TABLE) {
      table.append("\n| `").append(row.name()).append("` | ").append(row.observed()).append(" |");
      for (Deviations.Column column : Deviations.Column.values()) {
        table.append(" ").append(row.outcome(column)).append(" |");
      }
    }
    assertThat(Path.of("../docs/hardware.md")).content().contains("\n\n" + table + "\n\n");
  }

  private static SuiteResult run(Subject subject) {
    return Conformance.run(subject, Conformance.cases(), _ -> {});
  }
}
