package dev.twinwire.scenarios.memory;

import dev.twinwire.Twinwire;
import dev.twinwire.scenarios.harness.Cluster;
import dev.twinwire.scenarios.harness.Scenario;
import java.util.List;

/** Names the scenarios of this package. */
public final class MemoryScenarios {
  private MemoryScenarios() {}

  /** Returns them all. */
  public static List<Scenario> all() {
    return List.of(
        Scenario.of(
            "recovery-paging",
            "a listing ends for any number of tags, while another thread reads statistics",
            RecoveryPaging::run),
        Scenario.of(
            "commit-atomicity",
            "wherever a client dies in a commit, recovery gives exactly the old state or the new",
            MemoryScenarios::commitAtomicity));
  }

  private static void commitAtomicity(Cluster cluster) {
    cluster
        .simulation()
        .ifPresentOrElse(
            simulation -> KillAtEveryEvent.run(cluster, simulation),
            () -> KillAtRandom.run(cluster));
  }

  /** Opens a context on a new host, which the cluster closes and audits. */
  static Twinwire context(Cluster cluster, String name) {
    return cluster.own(Twinwire.open(cluster.host(name), cluster.settings().build()));
  }
}
