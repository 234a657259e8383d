package dev.twinwire.properties.mutants;

import dev.twinwire.scenarios.exec.Failure;
import dev.twinwire.scenarios.exec.Target;
import dev.twinwire.scenarios.fuzz.Dialects;
import dev.twinwire.scenarios.script.Script;
import dev.twinwire.scenarios.script.ScriptParser;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/** The table of {@code scripts/mutants}. Each mutant gets a {@link Trial} in a JVM of its own. */
final class Runner {
  private static final Duration LIMIT = Duration.ofSeconds(60);

  /** A trial is stopped after this. It leaves time to shrink what was found within the limit. */
  private static final Duration PATIENCE = LIMIT.multipliedBy(3);

  private static final String ROW = "%-44s %-23s %-26s %7s %5s%n";

  private final String classPath = System.getProperty("java.class.path");
  private final Path results;
  private final List<Integer> shrunkSteps = new ArrayList<>();
  private Duration slowest = Duration.ZERO;
  private int caught;

  private Runner(Path results) {
    this.results = results;
  }

  /** Takes an empty folder for the results, and then the patches. */
  public static void main(String[] arguments) throws Exception {
    List<Mutant> mutants =
        List.of(arguments).subList(1, arguments.length).stream()
            .map(patch -> new Mutant(Path.of(patch)))
            .toList();
    System.exit(new Runner(Path.of(arguments[0]).toAbsolutePath()).run(mutants) ? 0 : 1);
  }

  private boolean run(List<Mutant> mutants) throws Exception {
    try {
      checkUnmodified();
    } catch (Mutant.Unusable e) {
      System.out.println("ERROR: the unmodified library: " + e.getMessage());
      return false;
    }
    System.out.printf(ROW, "mutant", "caught by", "failure", "seconds", "steps");
    for (Mutant mutant : mutants) {
      try {
        judge(mutant);
      } catch (Mutant.Unusable e) {
        System.out.printf("%-44s ERROR: %s%n", mutant.name(), e.getMessage().strip());
      }
    }
    summarise(mutants.size());
    return caught == mutants.size();
  }

  private void checkUnmodified() throws IOException, InterruptedException, Mutant.Unusable {
    Path folder = Files.createDirectories(results.resolve("unmodified"));
    if (!finishesTrial(folder) || Verdict.read(folder).isPresent()) {
      throw new Mutant.Unusable("it does not pass; see " + folder);
    }
    System.out.println("The unmodified library passes.\n");
  }

  private void judge(Mutant mutant) throws Exception {
    Path folder = Files.createDirectories(results.resolve(mutant.name()));
    mutant.build(folder.resolve("sources"), folder.resolve("classes"), classPath);
    Instant start = Instant.now();
    finishesTrial(folder);
    Optional<Verdict> found = Verdict.read(folder);
    if (found.isEmpty()) {
      System.out.printf("%-44s SURVIVED%n", mutant.name());
      return;
    }
    Verdict verdict = found.get();
    Duration time = verdict.since(start);
    Path script = folder.resolve(Trial.SCRIPT);
    String steps = Files.exists(script) ? Integer.toString(admit(script)) : "";
    System.out.printf(ROW, mutant.name(), verdict.by(), verdict.kind(), seconds(time), steps);
    if (time.compareTo(LIMIT) > 0) {
      System.out.printf("%-44s SURVIVED the first %d s%n", "", LIMIT.toSeconds());
    } else {
      caught++;
      slowest = time.compareTo(slowest) > 0 ? time : slowest;
    }
  }

  /** Returns a script's length, if it fails by the mutant's fault: this JVM has no mutant. */
  private int admit(Path file) throws Exception {
    Script script = ScriptParser.read(file);
    Failure failure = Dialects.run(script, Target.simulator(), false).failure();
    if (failure != null) {
      throw new Mutant.Unusable(file + " also fails without it: " + failure.describe(script));
    }
    shrunkSteps.add(script.steps().size());
    return script.steps().size();
  }

  /** Runs a trial with the folder's classes first; false if it had to be stopped. */
  private boolean finishesTrial(Path folder)
      throws IOException, InterruptedException, Mutant.Unusable {
    Process trial =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "--enable-native-access=ALL-UNNAMED",
                // As ./twinwire has them for the fuzzer.
                "-XX:Tier4InvocationThreshold=200000",
                "-XX:Tier4MinInvocationThreshold=20000",
                "-XX:Tier4CompileThreshold=400000",
                "-XX:Tier4BackEdgeThreshold=1000000",
                "-cp",
                folder.resolve("classes") + File.pathSeparator + classPath,
                Trial.class.getName())
            .directory(folder.toFile())
            .redirectErrorStream(true)
            .redirectOutput(folder.resolve("log").toFile())
            .start();
    if (!trial.waitFor(PATIENCE)) {
      trial.destroyForcibly().waitFor();
      return false;
    }
    if (trial.exitValue() != 0) {
      throw new Mutant.Unusable("its trial broke down; see " + folder.resolve("log"));
    }
    return true;
  }

  private void summarise(int mutants) {
    System.out.printf(
        "%n%d of %d caught, the slowest in %s s%n", caught, mutants, seconds(slowest));
    List<Integer> sorted = shrunkSteps.stream().sorted().toList();
    if (!sorted.isEmpty()) {
      System.out.printf(
          Locale.ROOT,
          "%d shrunk scripts: median %.1f steps, longest %d%n",
          sorted.size(),
          (sorted.get((sorted.size() - 1) / 2) + sorted.get(sorted.size() / 2)) / 2.0,
          sorted.getLast());
    }
    System.out.println("Scripts and logs are in " + results);
  }

  private static String seconds(Duration time) {
    return String.format(Locale.ROOT, "%.1f", time.toMillis() / 1e3);
  }
}
