package dev.twinwire.scenarios.drill;

import dev.twinwire.scenarios.harness.Dice;
import dev.twinwire.scenarios.harness.Runner;
import dev.twinwire.scenarios.harness.Scenario;
import dev.twinwire.scenarios.harness.Venue;
import dev.twinwire.scenarios.named.Catalog;
import dev.twinwire.scenarios.suite.CaseResult;
import dev.twinwire.scenarios.suite.SuiteResult;
import dev.twinwire.scenarios.trial.Trials.Verdict;
import java.io.IOException;
import java.util.List;
import java.util.Objects;
import java.util.function.ToLongBiFunction;

/** Turns a seed into one drill. Consecutive seeds take the kinds in turn. */
public final class Drills {
  private static final String SCENARIO = "scenario";
  private static final String SOCKETS = "sockets";
  private static final List<String> ROUND =
      List.of(
          "traffic",
          "traffic-and-close",
          "executor",
          SCENARIO,
          "stages",
          "traffic-and-close",
          "context",
          "last-requests",
          "executor",
          "bare-worker",
          SCENARIO,
          "deputy",
          "shortage",
          "arguments",
          "settings",
          SOCKETS,
          "memory-server");

  /**
   * These named scenarios are left out. The first five are the mutants' namesakes, which the fuzzer
   * must find by itself. The next are long, and the last use what parallel runs share.
   */
  private static final String LEFT_OUT =
      "big-buffer-reuse.*|unmap-under-lock.*|request-id-leak|peek-claim-discard|recovery-paging"
          + "|commit-atomicity|flood|io-demo|no-lost-wake-up|thousand-endpoints|deep-queues|stream-storm"
          + "|statistics-any-thread|flight-recorder|throwing-callbacks";

  private static final List<Scenario> SCENARIOS =
      Catalog.all().stream().filter(each -> !each.name().matches(LEFT_OUT)).toList();
  private static final ToLongBiFunction<String, Long> RACES = copyOfRaces();

  private Drills() {}

  /** Returns how many consecutive seeds make one round through all kinds. */
  public static int roundLength() {
    return ROUND.size();
  }

  /** Runs the seed's drill on the calling thread. */
  public static Verdict run(long seed) {
    int turn = Math.floorMod(seed, ROUND.size());
    String name = ROUND.get(turn);
    if (name.equals(SCENARIO)) {
      long number =
          2 * Math.floorDiv(seed, ROUND.size()) + (turn > ROUND.indexOf(SCENARIO) ? 1 : 0);
      return scenario(SCENARIOS.get(Math.floorMod(number, SCENARIOS.size())), seed);
    }
    if (!name.equals(SOCKETS)) {
      return race(name, seed);
    }
    try {
      RealSockets.run(new Dice(seed));
      return new Verdict(name, 0, null);
    } catch (IOException | RuntimeException | AssertionError e) {
      return failed(name, e);
    }
  }

  static Verdict race(String name, long seed) {
    try {
      return new Verdict(name, RACES.applyAsLong(name, seed), null);
    } catch (RuntimeException | AssertionError e) {
      return failed(name, e);
    }
  }

  private static Verdict failed(String name, Throwable e) {
    return new Verdict(name, 0, CaseResult.describe(Objects.requireNonNullElse(e.getCause(), e)));
  }

  private static Verdict scenario(Scenario scenario, long seed) {
    Venue venue = Venue.simulated(new Dice(seed).of(List.of("rxe", "strict", "mlx5")), seed);
    SuiteResult suite =
        new Runner(venue, new Runner.Options(0, Runner.Extent.BRIEF, null))
            .run(List.of(scenario), _ -> {});
    CaseResult result = suite.cases().getFirst();
    return new Verdict(
        scenario.name(),
        Objects.hashCode(suite.facts().get("digest")),
        result.status() == CaseResult.Status.FAILED ? result.detail() : null);
  }

  @SuppressWarnings("unchecked") // The copy is the same class, but for its loader.
  private static ToLongBiFunction<String, Long> copyOfRaces() {
    try {
      ClassLoader loader = new PreemptingLoader(Drills.class.getClassLoader());
      return (ToLongBiFunction<String, Long>)
          loader.loadClass(Races.class.getName()).getConstructor().newInstance();
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException("cannot load a second copy of the library", e);
    }
  }
}
