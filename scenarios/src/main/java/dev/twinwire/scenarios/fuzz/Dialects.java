package dev.twinwire.scenarios.fuzz;

import dev.twinwire.core.settings.Words;
import dev.twinwire.scenarios.drill.Drills;
import dev.twinwire.scenarios.drill.StreamDrills;
import dev.twinwire.scenarios.exec.Check;
import dev.twinwire.scenarios.exec.Executor;
import dev.twinwire.scenarios.exec.Failure;
import dev.twinwire.scenarios.exec.Report;
import dev.twinwire.scenarios.exec.Target;
import dev.twinwire.scenarios.script.Header;
import dev.twinwire.scenarios.script.Script;
import dev.twinwire.scenarios.shared.SharedRun;
import dev.twinwire.scenarios.store.StoreRun;
import dev.twinwire.scenarios.trial.Trials;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.LongFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Hands a script to what runs its dialect. */
public final class Dialects {
  private Dialects() {}

  /** Runs a script on the calling thread. */
  public static Report run(Script script, Target target, boolean traced) {
    return switch (script.header().dialect()) {
      case BARE -> traced ? Executor.trace(script, target) : Executor.run(script, target);
      case SHARED -> SharedRun.run(script, target, traced);
      case REMOTE_MEMORY -> StoreRun.run(script, target, traced);
      case TCP_TRIAL -> seeded(script, target, "trial", Check.DEVICE, Trials::run);
      case DRILL -> seeded(script, target, "drill", Check.EXPECTATION, Drills::run);
      case STREAM_DRILL -> streamDrill(script, target);
    };
  }

  private static Report streamDrill(Script script, Target target) {
    Set<String> reached = new HashSet<>();
    Report report =
        seeded(script, target, "drill", Check.EXPECTATION, seed -> StreamDrills.run(seed, reached));
    return new Report(report.failure(), report.digest(), 0, reached, List.of(), List.of());
  }

  /** Runs a script that is nothing but a seed. */
  private static Report seeded(
      Script script, Target target, String noun, Check check, LongFunction<Trials.Verdict> runner) {
    if (!target.isSimulated()) {
      String message =
          "a '"
              + Words.of(script.header().dialect())
              + "' runs on the simulator; leave out --backend";
      return report(new Failure(Check.SCRIPT, message, message, -1), 0);
    }
    Trials.Verdict verdict = runner.apply(script.header().seed());
    String message = "the " + noun + " " + verdict.name() + ": " + verdict.failure();
    return report(
        verdict.failure() == null ? null : new Failure(check, verdict.name(), message, -1),
        verdict.digest());
  }

  private static Report report(@Nullable Failure failure, long digest) {
    return new Report(failure, digest, 0, Set.of(), List.of(), List.of());
  }

  /** Returns whether a target runs the dialects that need simulated threads. */
  static boolean hasThreads(Target target) {
    return target.isSimulated() && target.device() != Header.Profile.TCP;
  }

  /** Returns the names of the probes in all that a target runs. */
  static List<String> probes(Target target) {
    return hasThreads(target)
        ? Stream.of(Executor.probes(), SharedRun.probes(), StoreRun.probes())
            .flatMap(List::stream)
            .distinct()
            .toList()
        : Executor.probes();
  }
}
