package dev.twinwire.testkit;

import dev.twinwire.sim.SimNode;
import dev.twinwire.sim.timeline.Timeline;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.extension.ExtensionContext;

/** Finds out what it can about a simulated run that failed, by running it again. */
final class Inquest {
  private final ExtensionContext context;
  private final Trial original;
  private final Options options;
  private final Function<List<Strike>, Trial> rerun;
  private final long startedAt = System.nanoTime();
  private boolean outOfTime;

  Inquest(ExtensionContext context, Trial original, Function<List<Strike>, Trial> rerun) {
    this.context = context;
    this.original = original;
    this.rerun = rerun;
    options = original.cluster.options;
  }

  /** Adds the findings to the failure's message. */
  void hold(RunFailure report) {
    Trial shown = original;
    String verdict;
    if (original.failure() instanceof Director.Overrun
        || original.failure() instanceof InterruptedException) {
      verdict = "Whether it replays is not known: it ran out of time, and was not run again.";
    } else {
      Trial second = rerun.apply(original.strikes());
      verdict = verdict(second);
      if (second.repeats(original)
          && original.foreignThread() == null
          && options.script() == null) {
        shown = new Shrinker(original, rerun, this::hasTime).shrink();
      }
    }
    List<String> findings = new ArrayList<>(faults(shown));
    findings.add(verdict);
    Throwable foreign = original.foreignThread();
    if (foreign != null) {
      findings.add(describeForeign(foreign));
    }
    findings.add(writeTimeline(shown, report.run()));
    String flag = options.faults().isEmpty() ? "" : Strike.format(shown.strikes());
    report.explain(shown.failure(), findings, flag.isEmpty() ? "" : " -Dtwinwire.faults=" + flag);
  }

  private boolean hasTime() {
    outOfTime |= Duration.ofNanos(System.nanoTime() - startedAt).compareTo(options.timeout()) > 0;
    return !outOfTime && !Thread.currentThread().isInterrupted();
  }

  private String verdict(Trial second) {
    boolean foreign = original.foreignThread() != null;
    if (second.repeats(original)) {
      return foreign
          ? "It may not replay, although a second run was the same."
          : "It replays: a second run was the same, event for event.";
    }
    String how =
        !second.isOver()
            ? "passed"
            : second.failedLike(original)
                ? "failed too, but by other events"
                : "failed with " + second.failure().toString().lines().findFirst().orElse("");
    return "It does not replay: a second run "
        + how
        + (foreign
            ? "."
            : ". Look for state that outlives a run, real time, unseeded randomness, an order by"
                + " identity hash, and threads of your own.");
  }

  static String describeForeign(Throwable where) {
    return Arrays.stream(where.getStackTrace())
        .dropWhile(frame -> frame.getClassName().startsWith("dev.twinwire.sim."))
        .map(frame -> "\n    at " + frame)
        .collect(
            Collectors.joining(
                "",
                where.getMessage()
                    + ", so the seed does not decide the run. Use handleBlocking, or the executors"
                    + " of Twinwire.",
                ""));
  }

  private List<String> faults(Trial shown) {
    if (options.faults().isEmpty()) {
      return List.of();
    }
    List<Storm.Struck> struck = shown.cluster.struck();
    int before = original.strikes().size();
    List<String> lines = new ArrayList<>();
    if (struck.isEmpty()) {
      lines.add("It fails without any fault.");
    } else {
      lines.add(
          (struck.size() == 1 ? "1 fault" : struck.size() + " faults")
              + (struck.size() < before ? ", shrunk from " + before : "")
              + (outOfTime ? " (shrinking ran out of time):" : ":"));
    }
    for (int i = 0; i < struck.size(); i++) {
      lines.add("  " + (i + 1) + ". " + struck.get(i).description());
    }
    return lines;
  }

  private String writeTimeline(Trial shown, String run) {
    Cluster cluster = shown.cluster;
    String test =
        context.getRequiredTestClass().getName() + "." + context.getRequiredTestMethod().getName();
    String failure = RunFailure.summary(shown.failure());
    List<Storm.Struck> struck = cluster.struck();
    List<Timeline.Line> faults =
        IntStream.range(0, struck.size())
            .mapToObj(i -> new Timeline.Line(i + 1, struck.get(i).description(), false, ""))
            .toList();
    List<String> lanes =
        cluster.simulation().nodes().stream().skip(1).map(SimNode::name).distinct().toList();
    String page =
        Timeline.render(
            new Timeline.Run(test, run, failure, lanes, faults),
            cluster.journal().momentsUntil(failure),
            faults.isEmpty() ? "No automatic faults" : "Faults");
    String name = test.replaceAll("[^\\w.]", "_") + "-seed" + cluster.seed() + ".html";
    Path file = options.reports().resolve(name).toAbsolutePath();
    try {
      Files.createDirectories(options.reports());
      // Not writeString, which refuses a note with half a surrogate pair.
      Files.write(file, page.getBytes(StandardCharsets.UTF_8));
      return "Timeline: " + file;
    } catch (IOException e) {
      return "The timeline could not be written: " + e;
    }
  }
}
