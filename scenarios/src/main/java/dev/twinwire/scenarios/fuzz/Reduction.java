package dev.twinwire.scenarios.fuzz;

import dev.twinwire.scenarios.exec.Check;
import dev.twinwire.scenarios.exec.Failure;
import dev.twinwire.scenarios.fuzz.Campaign.Finding;
import dev.twinwire.scenarios.script.Script;
import java.time.Duration;
import java.util.Objects;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Looks for the shortest script that fails as one run has. Shrinking can get stuck where every step
 * keeps a schedule in place, so a script that stays long makes way for a later run's.
 *
 * <p>The search stops after 30 seconds. Failures of determinism, and runs that never return, are
 * not shrunk.
 */
final class Reduction {
  private static final int SIMULATED_ATTEMPTS = 10_000;
  private static final int REAL_ATTEMPTS = 200;
  private static final Duration TIME = Duration.ofSeconds(30);

  private final Plan plan;
  private final Function<Script, @Nullable Failure> runner;
  private final Failure failure;
  private final long untilNanos = System.nanoTime() + TIME.toNanos();
  private volatile Finding best;

  Reduction(Plan plan, Function<Script, @Nullable Failure> runner, Finding first) {
    this.plan = plan;
    this.runner = runner;
    this.failure = first.failure();
    this.best = first;
  }

  static Finding of(Plan plan, Watchdog watchdog, Tally.Entry entry) throws InterruptedException {
    Failure failure = Objects.requireNonNull(entry.failure());
    Finding first = new Finding(entry.run(), entry.script(), entry.script(), failure);
    if (entry.script().steps().isEmpty()
        || failure.check() == Check.DETERMINISM
        || failure.kind().equals(Watchdog.KIND)) {
      return first;
    }
    Reduction reduction =
        new Reduction(plan, script -> watchdog.run(script, false).failure(), first);
    try {
      return watchdog.watch(reduction::search);
    } catch (Watchdog.Stuck _) {
      // A candidate hung where the original did not; the best one so far stands.
      return reduction.best;
    }
  }

  Finding search() {
    long run = best.run();
    shrink(run, best.original());
    while (best.shrunk().steps().size() > Shrinker.READABLE_STEPS
        && ++run < plan.runs()
        && hasTime()) {
      Script other = plan.scripts().apply(run);
      if (failsAlike(other) != null) {
        shrink(run, other);
      }
    }
    return best;
  }

  private void shrink(long run, Script original) {
    Shrinker.shrink(
        original,
        candidate -> {
          Failure found = failsAlike(candidate);
          if (found != null && candidate.steps().size() <= best.shrunk().steps().size()) {
            best = new Finding(run, original, candidate, found);
          }
          return found != null;
        },
        plan.target().isSimulated() ? SIMULATED_ATTEMPTS : REAL_ATTEMPTS);
  }

  private @Nullable Failure failsAlike(Script script) {
    Failure found = hasTime() ? runner.apply(script) : null;
    return found != null && found.kind().equals(failure.kind()) ? found : null;
  }

  private boolean hasTime() {
    return System.nanoTime() - untilNanos < 0;
  }
}
