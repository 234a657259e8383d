package dev.twinwire.scenarios.memory;

import dev.twinwire.Settings;
import dev.twinwire.Twinwire;
import dev.twinwire.memory.MemoryClient;
import dev.twinwire.memory.MemoryServer;
import dev.twinwire.memory.Space;
import dev.twinwire.scenarios.harness.Check;
import dev.twinwire.scenarios.harness.Cluster;
import dev.twinwire.sim.Resources;
import dev.twinwire.sim.SimNode;
import dev.twinwire.sim.Simulation;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * Runs the same commit again and again from the same seed, each time in a new simulation, and kills
 * the client one event later, until the commit has returned first.
 */
final class KillAtEveryEvent {
  private enum Outcome {
    OLD_STATE,
    NEW_STATE,
    ACKNOWLEDGED
  }

  /** The outcome of one kill, and the digest of its simulation. */
  private record Trial(Outcome outcome, long digest) {}

  private static final int LARGE_COMMIT = 2;
  private static final int SMALL_COMMIT = 3;

  /** Small enough to make many hosts quickly. */
  private static final Settings SETTINGS =
      Settings.builder().sharedReceiveBuffers(8).packetWindow(4).build();

  private KillAtEveryEvent() {}

  static void run(Cluster cluster, Simulation outer) {
    // In very small packets the large commit has a thousand events, nearly all of them alike.
    for (int version :
        outer.profile().mtu() < 1024
            ? List.of(SMALL_COMMIT)
            : List.of(LARGE_COMMIT, SMALL_COMMIT)) {
      Map<Outcome, Integer> seen = new TreeMap<>();
      for (int event = 0; !seen.containsKey(Outcome.ACKNOWLEDGED); event++) {
        Trial trial = trial(outer, version, event);
        outer.note(null, trial.toString());
        seen.merge(trial.outcome, 1, Integer::sum);
      }
      Check.equal(EnumSet.allOf(Outcome.class), seen.keySet(), "the outcomes of commit " + version);
      cluster.note(
          "%d kills in a %s commit (%d gave the new state)"
              .formatted(
                  seen.values().stream().mapToInt(n -> n).sum() - 1,
                  version == LARGE_COMMIT ? "large" : "small",
                  seen.get(Outcome.NEW_STATE)));
    }
  }

  private static Trial trial(Simulation outer, int version, int event) {
    try (Simulation sim =
        Simulation.builder().seed(outer.seed()).profile(outer.profile()).manual(true).build()) {
      SimNode host = sim.addNode("server");
      Outcome outcome;
      try (Twinwire context = Twinwire.open(host.backend(), SETTINGS);
          MemoryServer server = MemoryServer.start(context, 0, 1 << 20)) {
        boolean acknowledged = commitAndDie(sim, server, version, event);
        outcome = recover(sim, server, version, acknowledged);
      }
      Check.equal(Resources.NONE, host.resources(), "what is left on the server's host");
      Check.equal(List.of(), sim.violations(), "violations that the device saw");
      return new Trial(outcome, sim.digest());
    } catch (RuntimeException | AssertionError e) {
      throw new AssertionError(
          "killed after " + event + " events of commit " + version + ": " + e.getMessage(), e);
    }
  }

  /**
   * Odd events end the process, which the server hears of; even ones the host, which it does not.
   */
  private static boolean commitAndDie(Simulation sim, MemoryServer server, int version, int event) {
    SimNode victim = sim.addNode("client");
    AtomicBoolean acknowledged = new AtomicBoolean();
    victim
        .start(
            "committer",
            () -> {
              Space space =
                  MemoryClient.of(Twinwire.open(victim.backend(), SETTINGS), server.address())
                      .create(History.SPACE);
              while (space.version() < version - 1) {
                History.commitNext(space);
              }
              sim.afterEvents(event, event % 2 == 1 ? victim::kill : victim::powerOff);
              History.commitNext(space);
              acknowledged.set(true);
            })
        .join();
    return acknowledged.get();
  }

  private static Outcome recover(
      Simulation sim, MemoryServer server, int version, boolean acknowledged) {
    try (Twinwire context = Twinwire.open(sim.addNode("heir").backend(), SETTINGS);
        Space space = MemoryClient.of(context, server.address()).recover(History.SPACE)) {
      long found = space.version();
      Check.that(
          found == version || (found == version - 1 && !acknowledged),
          "version " + found + " is the old or the new, and the new if acknowledged");
      new History().verify(space);
      space.destroy();
      Check.equal(
          0, server.statistics().usedBytes(), "bytes that the dead client has left on the server");
      return acknowledged
          ? Outcome.ACKNOWLEDGED
          : found == version ? Outcome.NEW_STATE : Outcome.OLD_STATE;
    }
  }
}
