package dev.twinwire.scenarios.exec;

import dev.twinwire.core.settings.Words;
import dev.twinwire.scenarios.script.Header;
import dev.twinwire.scenarios.script.Script;
import dev.twinwire.scenarios.script.Step;
import dev.twinwire.sim.timeline.Moment;
import dev.twinwire.sim.timeline.Timeline;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What one run of a script showed.
 *
 * @param failure the first thing that went wrong, if any did
 * @param digest a hash of all that happened, the same for every run of the script on the simulator
 * @param steps how many steps were carried out, not counting those that did not apply
 * @param reached the names of the probes that were hit
 * @param unreproduced the steps that the backend cannot carry out
 * @param trace empty unless it was asked for
 */
public record Report(
    @Nullable Failure failure,
    long digest,
    int steps,
    Set<String> reached,
    List<Step> unreproduced,
    List<Moment> trace) {
  /** Returns the page that shows a traced run of this script. */
  public String timeline(String title, String backend, Script script) {
    List<Timeline.Line> lines = new ArrayList<>();
    for (Step step : script.steps()) {
      lines.add(
          new Timeline.Line(
              step.line() == 0 ? lines.size() + 1 : step.line(),
              step.toString(),
              failure != null && failure.step() == lines.size(),
              unreproduced.contains(step) ? "not reproduced on this backend" : ""));
    }
    Header header = script.header();
    String facts =
        "backend %s · profile %s · seed %d · %d steps · %d events"
            .formatted(
                backend, Words.of(header.device()), header.seed(), lines.size(), trace.size());
    String verdict = failure == null ? null : failure.describe(script);
    return Timeline.render(new Timeline.Run(title, facts, verdict, header.nodes(), lines), trace);
  }
}
