package dev.twinwire.scenarios.fuzz;

import dev.twinwire.scenarios.exec.Check;
import dev.twinwire.scenarios.exec.Failure;
import dev.twinwire.scenarios.exec.Report;
import dev.twinwire.scenarios.script.Script;
import dev.twinwire.sim.timeline.Moment;
import java.util.Arrays;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Checks that a script runs the same way twice. */
final class Determinism {
  /** What differs only now and then may need a few tries to differ under the trace. */
  private static final int TRACED_TRIES = 4;

  private Determinism() {}

  /**
   * Runs the script again, and returns a failure that names the first event that differs, if any.
   *
   * @param tracer makes a traced run
   */
  static @Nullable Failure compare(
      Script script, Report first, Report second, Supplier<Report> tracer) {
    if (first.digest() == second.digest()) {
      return null;
    }
    String difference = "two runs differed, and further ones under the trace did not";
    List<Moment> one = tracer.get().trace();
    for (int i = 0; i < TRACED_TRIES; i++) {
      List<Moment> other = tracer.get().trace();
      int at = Arrays.mismatch(one.toArray(), other.toArray());
      if (at >= 0) {
        difference =
            "two runs differ from event %d on:\n    %s\n    %s"
                .formatted(at, event(one, at), event(other, at));
        break;
      }
    }
    return new Failure(Check.DETERMINISM, "digest", difference, script.steps().size());
  }

  private static String event(List<Moment> trace, int index) {
    return index < trace.size() ? trace.get(index).toString() : "(the end)";
  }
}
