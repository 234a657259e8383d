package dev.twinwire.properties.memory;

import static dev.twinwire.properties.run.Samples.between;

import dev.twinwire.Settings;
import dev.twinwire.properties.run.OnAnyBackend;
import dev.twinwire.properties.run.Run;
import dev.twinwire.scenarios.conformance.Testbed;
import dev.twinwire.sim.Profile;
import java.util.List;
import java.util.Optional;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.lifecycle.AddLifecycleHook;

/**
 * {@code remote-memory}: a space is a map of tags to bytes that moves from commit to commit,
 * whatever happens to its client.
 */
@AddLifecycleHook(OnAnyBackend.class)
public final class RemoteMemoryProperties {
  record Setup(int pageEntries, boolean windows, int schedule) {}

  @Property(tries = 60)
  void aSpaceIsAMapAsOfItsLastCommit(
      @ForAll("setups") Setup setup, @ForAll("steps") List<Step> steps, Run run) {
    try (Hosts hosts = hosts(run, setup)) {
      Lives.run(hosts, run, setup.pageEntries(), steps);
    }
  }

  private static Hosts hosts(Run run, Setup setup) {
    Settings.Builder settings = Settings.builder().sharedReceiveBuffers(8).packetWindow(4);
    Optional<Profile> profile = run.subject().profile();
    if (profile.isPresent()) {
      return new SimulatedHosts(profile.get(), setup.windows(), setup.schedule(), settings.build());
    }
    try (Testbed host = run.subject().newTestbed("remote-memory")) {
      return new RealHosts(host.a(), setup.windows(), settings.address(host.address()).build());
    }
  }

  @Provide
  Arbitrary<Setup> setups() {
    return Combinators.combine(between(1, 4), Arbitraries.of(true, false), between(0, 1000))
        .as(Setup::new);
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
