package dev.twinwire.properties.memory;

import static org.assertj.core.api.Assertions.assertThat;

import dev.twinwire.sim.Profile;
import dev.twinwire.sim.Simulation;
import dev.twinwire.spi.Capability;
import java.util.List;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;
import net.jqwik.api.EdgeCasesMode;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.constraints.IntRange;

/**
 * A space is a map of tags to bytes that moves from commit to commit, whatever happens to its
 * client.
 */
class RemoteMemoryProperties {
  @Property(tries = 60, seed = "1", edgeCases = EdgeCasesMode.NONE)
  void aSpaceIsAMapAsOfItsLastCommit(
      @ForAll("steps") List<Step> steps,
      @ForAll @IntRange(min = 1, max = 4) int pageEntries,
      @ForAll boolean windows,
      @ForAll @IntRange(max = 1000) int seed) {
    Profile profile =
        windows ? Profile.strict() : Profile.strict().without(Capability.MEMORY_WINDOWS);
    try (Simulation sim = Simulation.builder().seed(seed).profile(profile).manual(true).build()) {
      new Lives(sim, pageEntries).run(steps);
      assertThat(sim.violations()).isEmpty();
    }
  }

  /** Steps do not depend on the state, and pick their block by index, so that they shrink well. */
  @Provide
  Arbitrary<List<Step>> steps() {
    Arbitrary<Integer> index = Arbitraries.integers().between(0, 11);
    Arbitrary<Integer> bytes =
        Arbitraries.oneOf(
            Arbitraries.integers().between(0, 40), Arbitraries.integers().between(0, 100_000));
    Arbitrary<Integer> event = Arbitraries.integers().between(0, 60);
    Arbitrary<Step> allocate =
        Combinators.combine(index, bytes, Arbitraries.of(true, false)).as(Step.Allocate::new);
    Arbitrary<Step> write = Combinators.combine(index, bytes, bytes).as(Step.Write::new);
    Arbitrary<Step> crash =
        Combinators.combine(event, Arbitraries.of(true, false)).as(Step.CrashInCommit::new);
    return Arbitraries.oneOf(
            List.of(
                allocate,
                allocate,
                allocate,
                write,
                write,
                index.<Step>map(Step.Free::new),
                index.<Step>map(Step.SetRoot::new),
                Arbitraries.<Step>of(new Step.Commit(), new Step.Rollback(), new Step.Crash()),
                Arbitraries.<Step>just(new Step.Commit()),
                event.<Step>map(Step.BreakInCommit::new),
                crash))
        .list()
        .ofMaxSize(50);
  }
}
