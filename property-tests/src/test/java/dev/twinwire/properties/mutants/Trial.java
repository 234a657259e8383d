package dev.twinwire.properties.mutants;

import static org.junit.platform.engine.discovery.ClassNameFilter.includeClassNamePatterns;
import static org.junit.platform.engine.discovery.DiscoverySelectors.selectPackage;

import dev.twinwire.core.settings.Words;
import dev.twinwire.scenarios.exec.Target;
import dev.twinwire.scenarios.fuzz.Campaign;
import dev.twinwire.scenarios.fuzz.Plan;
import dev.twinwire.scenarios.fuzz.Seeds;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.stream.Collectors;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.engine.support.descriptor.MethodSource;
import org.junit.platform.launcher.TestExecutionListener;
import org.junit.platform.launcher.TestIdentifier;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;
import org.junit.platform.launcher.core.LauncherFactory;

/**
 * Tries whatever library is on the class path: first the fuzzer, then the properties. It knows
 * nothing of the mutant, and leaves a {@link Verdict} in the working folder at the first failure.
 */
final class Trial implements TestExecutionListener {
  static final String SCRIPT = "shrunk.tw";

  private static final Path HERE = Path.of("");

  private int passed;

  private Trial() {}

  public static void main(String[] arguments) throws IOException, InterruptedException {
    if (passesFuzzer()) {
      new Trial().runProperties();
    }
    // A broken library may have left threads behind.
    System.exit(0);
  }

  private static boolean passesFuzzer() throws IOException, InterruptedException {
    Instant start = Instant.now();
    // The default campaign: a count and not a time, so that every machine has the same scripts.
    Plan plan =
        Plan.ofSeeds(Target.simulator(), 1, Seeds.WHOLE_ROUND)
            .withJobs(Runtime.getRuntime().availableProcessors());
    Campaign.Summary summary = Campaign.run(plan, _ -> {});
    System.out.println("fuzzer: " + summary.totals());
    if (summary.findings().isEmpty()) {
      return true;
    }
    Campaign.Finding finding = summary.findings().getFirst();
    String message = finding.failure().describe(finding.shrunk());
    String comment = message.lines().map(line -> "# " + line + "\n").collect(Collectors.joining());
    Files.writeString(Path.of(SCRIPT), comment + finding.shrunk());
    new Verdict("fuzzer", Words.of(finding.failure().check()), start.plus(summary.totals().time()))
        .write(HERE);
    return false;
  }

  private void runProperties() {
    LauncherFactory.create()
        .execute(
            LauncherDiscoveryRequestBuilder.request()
                .selectors(selectPackage("dev.twinwire.properties"))
                .filters(includeClassNamePatterns(".*Properties"))
                .configurationParameter("jqwik.database", "")
                .build(),
            this);
    if (passed == 0) {
      throw new IllegalStateException("no property ran");
    }
  }

  @Override
  public void executionFinished(TestIdentifier test, TestExecutionResult result) {
    if (result.getStatus() != TestExecutionResult.Status.FAILED) {
      passed += test.isTest() ? 1 : 0;
      System.out.println(Instant.now() + " " + result.getStatus() + " " + test.getDisplayName());
      return;
    }
    Throwable thrown = result.getThrowable().orElseThrow();
    thrown.printStackTrace(System.out);
    if (!(test.getSource().orElse(null) instanceof MethodSource property)) {
      // No property failed, but the machinery around them.
      System.exit(2);
      return;
    }
    String kind =
        thrown instanceof AssertionError ? "assertion" : thrown.getClass().getSimpleName();
    try {
      new Verdict(property.getJavaClass().getSimpleName(), kind, Instant.now()).write(HERE);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    System.exit(0);
  }
}
