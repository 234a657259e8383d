package dev.twinwire.properties;

import static org.assertj.core.api.Assertions.assertThat;

import dev.twinwire.properties.PropertySuite.Entry;
import dev.twinwire.properties.run.OnAnyBackend;
import dev.twinwire.properties.run.Run;
import dev.twinwire.scenarios.conformance.Check;
import dev.twinwire.scenarios.conformance.Subject;
import dev.twinwire.scenarios.suite.CaseResult;
import dev.twinwire.scenarios.suite.SuiteResult;
import dev.twinwire.sim.Profile;
import dev.twinwire.sim.faults.FaultyBackend;
import dev.twinwire.spi.Backend;
import dev.twinwire.tcp.TcpProvider;
import java.util.List;
import java.util.OptionalInt;
import java.util.stream.Collectors;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.lifecycle.AddLifecycleHook;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PropertySuiteTest {
  @ParameterizedTest
  @ValueSource(strings = {"rxe", "strict", "tiny", "qedr", "mana"})
  void allHoldOnTheSimulator(String profile) {
    Subject subject = Subject.simulated(Profile.named(profile), 1);
    assertThat(run(subject, 1, OptionalInt.empty(), PropertySuite.entries()).cases())
        .hasSameSizeAs(PropertySuite.entries())
        .allSatisfy(result ->
            assertThat(result.status()).as(result.detail()).isSameAs(CaseResult.Status.PASSED));
  }

  @Test
  void theTriesReachWhatThePropertiesAreAbout() {
    String reached =
        run(simulator(), 1, OptionalInt.empty(), PropertySuite.entries()).cases().stream()
            .map(CaseResult::detail)
            .collect(Collectors.joining("\n"));
    assertThat(reached)
        .contains("past 44,444,444 bytes", "frees in flight", "trims that gave a slab back")
        .contains(" hits", "evictions", "entries invalidated in use")
        .contains("BUSY", "as cancelled", "as timed-out", "late replies to a reused slot")
        .contains("discards in mid-arrival", "failed requests", "crashes in a commit that did not");
    for (String size : List.of("eager", "multi-packet", "rendezvous")) {
      assertThat(reached).contains(size + " discards before", size + " discards after");
    }
  }

  @Test
  void aSeedRepeatsARunOnTheSimulator() {
    List<Entry> entries = PropertySuite.entries();
    Object digest = run(simulator(), 5, OptionalInt.of(10), entries).facts().get("digest");
    assertThat(run(simulator(), 5, OptionalInt.of(10), entries).facts())
        .containsEntry("digest", digest);
    assertThat(run(simulator(), 6, OptionalInt.of(10), entries).facts())
        .doesNotContainEntry("digest", digest);
  }

  @Test
  void aFailureGivesTheShrunkSampleAndTheCommand() {
    Entry broken = new Entry("broken", NoneAboveNine.class, "");
    CaseResult result = run(simulator(), 1, OptionalInt.of(50), List.of(broken)).cases().getFirst();
    assertThat(result.status()).isSameAs(CaseResult.Status.FAILED);
    assertThat(result.detail())
        .endsWith("too large\nshrunk sample:\n  10\nrepeat it with: broken!");
  }

  @Test
  void theTwinNoticesADeviceThatRefusesSoundWork() {
    Backend tcp = new TcpProvider().create();
    FaultyBackend faulty = new FaultyBackend(tcp);
    faulty.receivePosts().every(1);
    List<Entry> twin =
        PropertySuite.entries().stream().filter(entry -> entry.name().equals("twin")).toList();
    SuiteResult result = run(Subject.real(faulty, null), 1, OptionalInt.of(5), twin);
    assertThat(result.cases().getFirst().detail()).contains("in step 1, the twin ");
  }

  /** Surefire leaves nested classes alone. */
  @AddLifecycleHook(OnAnyBackend.class)
  static final class NoneAboveNine {
    @Property
    void fails(@ForAll int number, Run run) {
      Check.that(number < 10, "too large");
    }
  }

  private static Subject simulator() {
    return Subject.simulated(Profile.rxe(), 1);
  }

  private static SuiteResult run(Subject subject, long seed, OptionalInt tries, List<Entry> some) {
    return new PropertySuite(subject, seed, tries, name -> name + "!").run(some, _ -> {});
  }
}
