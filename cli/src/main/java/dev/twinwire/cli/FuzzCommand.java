package dev.twinwire.cli;

import static dev.twinwire.cli.CommandFailure.require;

import dev.twinwire.scenarios.exec.Target;
import dev.twinwire.scenarios.fuzz.Campaign;
import dev.twinwire.scenarios.fuzz.Plan;
import dev.twinwire.scenarios.fuzz.Seeds;
import dev.twinwire.scenarios.fuzz.Sweep;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "fuzz",
    description = "Run generated scripts, and shrink and save those that fail.",
    footer = {
      "%n--seed N --runs 1 repeats one run. With --runs, the totals, digest and failing "
          + "seeds do not depend on --jobs. With --profile, no drills run. The first failure of "
          + "each kind is shrunk for up to 30s, and saved without replacing any other script.",
      "%nJSON keys: backend, runs, steps, failures, seconds, digest, unreached (the probes "
          + "that no run reached) and findings. Each finding has check, message, file, steps and "
          + "replay."
    })
final class FuzzCommand implements Callable<Integer> {
  private static final long SIMULATED_RUNS = Seeds.WHOLE_ROUND;
  private static final long REAL_RUNS = 20;
  private static final int MOST_JOBS = 1024;
  private static final String DEFAULT_FOLDER = "fuzz-failures";
  private static final Pattern SHARD = Pattern.compile("(\\d{1,9})/(\\d{1,9})");

  @Option(names = "--seed", paramLabel = "N", description = "The first run's seed (default: 1).")
  private long seed = 1;

  @Option(
      names = "--runs",
      paramLabel = "N",
      description = "How many seeds, over all shards (default: 6000 on sim, else 20).")
  private @Nullable Long runs;

  @Option(
      names = "--time",
      paramLabel = "TIME",
      description = "Start runs for this long, such as 60s.")
  private @Nullable Duration time;

  @Option(
      names = "--jobs",
      paramLabel = "N",
      description = "Threads (default: one a core on sim, else 1).")
  private @Nullable Integer jobs;

  @Option(
      names = "--shard",
      paramLabel = "I/N",
      description = "Do only the I-th of N shares, from 1.")
  private String shard = "1/1";

  @Option(
      names = "--sweep",
      paramLabel = "FILE",
      description =
          "Instead of generating scripts, inject each fault at every step of this one. Its"
              + " expectations and awaits become settle.")
  private @Nullable Path sweep;

  @Option(
      names = "--max-findings",
      paramLabel = "N",
      description = "Stop after this many different failures (default: 1).")
  private int mostFindings = 1;

  @Option(
      names = "--out",
      paramLabel = "DIR",
      description = "Where failing scripts go (default: " + DEFAULT_FOLDER + ").")
  private @Nullable Path folder;

  @Option(
      names = "--profile",
      paramLabel = "NAME",
      description =
          BackendOptions.PROFILES
              + "; or tcp, the TCP backend over seeded sockets (default: each run draws one).")
  private @Nullable String profile;

  @Mixin private BackendOptions backend = new BackendOptions();
  @Mixin private Output output = new Output();

  @Override
  public Integer call() throws IOException, InterruptedException {
    Plan plan = plan();
    boolean terminal = isOnTerminal();
    Campaign.Summary summary =
        Campaign.run(plan, totals -> showProgress(terminal, "\r" + describe(totals)));
    showProgress(terminal, "\r");
    Findings saver =
        new Findings(Objects.requireNonNullElse(folder, Path.of(DEFAULT_FOLDER)), backend, output);
    List<Map<String, Object>> findings = new ArrayList<>();
    for (Campaign.Finding finding : summary.findings()) {
      String name = sweep == null ? "seed-" + (seed + finding.run()) : "sweep-" + finding.run();
      findings.add(saver.report(name, finding));
    }
    print(summary.totals(), findings);
    return findings.isEmpty() ? Exit.OK : Exit.FAILED;
  }

  private Plan plan() throws IOException {
    Matcher parts = SHARD.matcher(shard.strip());
    int index = parts.matches() ? Integer.parseInt(parts.group(1)) : 0;
    require(
        index >= 1 && index <= Integer.parseInt(parts.group(2)),
        "--shard must be I/N with I from 1 to N, such as 2/8, not '" + shard + "'");
    require(runs == null || time == null, "give --runs or --time, not both");
    require(runs == null || sweep == null, "a sweep has its own number of runs; leave out --runs");
    require(runs == null || runs > 0, "--runs must be at least 1");
    require(time == null || time.isPositive(), "--time must be above 0");
    require(jobs == null || (jobs > 0 && jobs <= MOST_JOBS), "--jobs must be 1 to " + MOST_JOBS);
    require(mostFindings > 0, "--max-findings must be at least 1");
    // Without --out, a campaign may run in a read-only folder: it prints what it finds.
    if (folder != null) {
      Destinations.requireFolder(folder);
    }
    require(
        profile == null || sweep == null, "a sweep has its script's device; leave out --profile");
    Target target = ScriptFiles.target(backend);
    if (profile != null) {
      target =
          backend.isSim() && profile.equalsIgnoreCase("tcp")
              ? Target.piped()
              : Target.simulator(backend.profile(profile));
    }
    long byDefault = time != null ? Long.MAX_VALUE : backend.isSim() ? SIMULATED_RUNS : REAL_RUNS;
    Plan plan =
        sweep == null
            ? Plan.ofSeeds(target, seed, Objects.requireNonNullElse(runs, byDefault))
            : Plan.ofScripts(target, Sweep.of(ScriptFiles.read(sweep), target));
    int cores = backend.isSim() ? Runtime.getRuntime().availableProcessors() : 1;
    return plan.withTime(time)
        .withJobs(Objects.requireNonNullElse(jobs, cores))
        .withShard(index, Integer.parseInt(parts.group(2)))
        .withMostFindings(mostFindings);
  }

  @SuppressWarnings("SystemConsoleNull") // Since JDK 25 it is null again without a terminal.
  private static boolean isOnTerminal() {
    return System.console() != null && System.console().isTerminal();
  }

  private void showProgress(boolean terminal, String line) {
    if (terminal) {
      output.err().print(line + "\033[K");
      output.err().flush();
    }
  }

  private void print(Campaign.Totals totals, List<Map<String, Object>> findings) {
    String digest = HexFormat.of().toHexDigits(totals.digest());
    output.text(describe(totals) + (backend.isSim() ? ", digest " + digest : ""));
    if (findings.isEmpty()) {
      output.text(
          totals.unreached().isEmpty()
              ? "every probe was reached"
              : "probes never reached: " + String.join(", ", totals.unreached()));
    }
    Map<String, Object> json = new LinkedHashMap<>();
    json.put("backend", backend.name());
    json.put("runs", totals.runs());
    json.put("steps", totals.steps());
    json.put("failures", totals.failures());
    json.put("seconds", totals.time().toMillis() / 1e3);
    json.put("digest", digest);
    json.put("unreached", totals.unreached());
    json.put("findings", findings);
    output.json(json);
  }

  private static String describe(Campaign.Totals totals) {
    double seconds = totals.time().toNanos() / 1e9;
    return String.format(
        Locale.ROOT,
        "%,d runs, %,d steps, %,d failed, in %.1f s (%,.0f steps/s)",
        totals.runs(),
        totals.steps(),
        totals.failures(),
        seconds,
        totals.steps() / seconds);
  }
}
