package dev.twinwire.scenarios.drill;

import dev.twinwire.scenarios.harness.Cluster;
import dev.twinwire.scenarios.harness.Dice;
import dev.twinwire.scenarios.harness.SimulatedFabric;
import dev.twinwire.scenarios.stream.Storm;
import dev.twinwire.scenarios.suite.CaseResult;
import dev.twinwire.scenarios.trial.Trials.Verdict;
import dev.twinwire.sim.Profile;
import dev.twinwire.sim.Simulation;
import dev.twinwire.spi.Capability;
import java.util.List;
import java.util.Set;

/** Turns a seed into one drill of streams and hand-overs. Consecutive seeds take turns. */
public final class StreamDrills {
  private static final String STORM = "storm";
  private static final List<String> ROUND =
      List.of(STORM, STORM, "stream-views", STORM, STORM, "hand-over");

  private StreamDrills() {}

  /** Runs the seed's drill on the calling thread, and adds the probes that it reached. */
  public static Verdict run(long seed, Set<String> reached) {
    String name = ROUND.get(Math.floorMod(seed, ROUND.size()));
    return name.equals(STORM) ? storm(seed, reached) : Drills.race(name, seed);
  }

  private static Verdict storm(long seed, Set<String> reached) {
    Dice dice = new Dice(seed);
    Profile profile = Profile.named(dice.of(List.of("rxe", "strict", "mlx5")));
    if (dice.oneIn(4)) {
      profile = profile.without(Capability.SHARED_RECEIVE_QUEUES);
    }
    SimulatedFabric fabric =
        new SimulatedFabric(Simulation.builder().seed(seed).profile(profile), dice.oneIn(4));
    try (Cluster cluster = new Cluster(fabric)) {
      Storm storm = new Storm(cluster, dice, "");
      storm.run();
      storm.probes().forEach(probe -> reached.add(probe.name()));
      cluster.audit();
      return new Verdict(STORM, fabric.digest().hashCode(), null);
    } catch (Exception | AssertionError e) {
      return new Verdict(STORM, 0, CaseResult.describe(e));
    }
  }
}
