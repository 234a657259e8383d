package dev.twinwire.scenarios.named;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import dev.twinwire.scenarios.harness.Runner;
import dev.twinwire.scenarios.harness.Scenario;
import dev.twinwire.scenarios.harness.Venue;
import dev.twinwire.scenarios.suite.CaseResult;
import dev.twinwire.sim.Profile;
import dev.twinwire.spi.BackendProvider;
import java.util.ServiceLoader;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicContainer;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;

/** Runs with the smaller counts; {@code twinwire scenarios} runs the full ones. */
class CatalogTest {
  @Test
  void namesAreUniqueAndFitACommandLine() {
    assertThat(Catalog.all())
        .extracting(Scenario::name)
        .doesNotHaveDuplicates()
        .allMatch(name -> name.matches("[a-z]+(-[a-z]+)*"));
  }

  @TestFactory
  Stream<DynamicTest> holdOnTheSimulatedSoftRoce() {
    return all(Venue.simulated("rxe", 1));
  }

  @TestFactory
  Stream<DynamicTest> holdOnTheStrictestDevice() {
    return all(Venue.simulated("strict", 2));
  }

  @TestFactory
  Stream<DynamicTest> holdOnATinyDeviceWhereTheyFit() {
    return all(Venue.simulated("tiny", 3));
  }

  @TestFactory
  Stream<DynamicContainer> holdOnEachNic() {
    return Profile.nics().stream()
        .map(nic ->
            DynamicContainer.dynamicContainer(nic.name(), all(Venue.simulated(nic.name(), 4))));
  }

  @TestFactory
  Stream<DynamicTest> holdOverTcp() {
    BackendProvider tcp =
        ServiceLoader.load(BackendProvider.class).stream()
            .map(ServiceLoader.Provider::get)
            .filter(provider -> provider.name().equals("tcp"))
            .findFirst()
            .orElseThrow();
    return all(Venue.real(tcp, null));
  }

  private static Stream<DynamicTest> all(Venue venue) {
    Runner runner = new Runner(venue, new Runner.Options(0, Runner.Extent.BRIEF, null));
    return Catalog.all().stream()
        .map(each -> DynamicTest.dynamicTest(each.name(), () -> verify(runner.run(each))));
  }

  private static void verify(CaseResult result) {
    assumeFalse(result.status() == CaseResult.Status.SKIPPED, result.detail());
    assertThat(result.status())
        .as("%s: %s", result.name(), result.detail())
        .isEqualTo(CaseResult.Status.PASSED);
  }
}
