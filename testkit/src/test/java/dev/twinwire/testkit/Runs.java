package dev.twinwire.testkit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.platform.engine.discovery.DiscoverySelectors.selectMethod;

import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.engine.reporting.ReportEntry;
import org.junit.platform.testkit.engine.EngineExecutionResults;
import org.junit.platform.testkit.engine.EngineTestKit;

/** Runs one cluster test in a JUnit engine of its own, to see how it ends. */
public final class Runs {
  private final EngineExecutionResults results;

  private Runs(EngineExecutionResults results) {
    this.results = results;
  }

  /** Settings are written like {@code seed=3}. */
  public static Runs of(Class<?> tests, String method, String... settings) {
    EngineTestKit.Builder engine =
        EngineTestKit.engine("junit-jupiter").selectors(selectMethod(tests, method, Cluster.class));
    for (String setting : settings) {
      int equals = setting.indexOf('=');
      engine.configurationParameter(
          "twinwire." + setting.substring(0, equals), setting.substring(equals + 1));
    }
    return new Runs(engine.execute());
  }

  public long passed() {
    return results.testEvents().succeeded().count();
  }

  public long skipped() {
    return results.testEvents().aborted().count();
  }

  public List<Throwable> failures() {
    return results.allEvents().failed().stream()
        .map(event ->
            event.getRequiredPayload(TestExecutionResult.class).getThrowable().orElseThrow())
        .toList();
  }

  public List<String> warnings() {
    return results.allEvents().reportingEntryPublished().stream()
        .flatMap(event ->
            event.getRequiredPayload(ReportEntry.class).getKeyValuePairs().values().stream())
        .toList();
  }

  /** Returns the pattern's first group in the failure's message. */
  public String reported(String pattern) {
    Matcher found = Pattern.compile(pattern).matcher(failure().getMessage());
    assertThat(found.find()).as("%s in %s", pattern, failure().getMessage()).isTrue();
    return found.group(1);
  }

  /** Returns the one failure that there must be. */
  public Throwable failure() {
    assertThat(failures()).hasSize(1);
    return failures().getFirst();
  }
}
