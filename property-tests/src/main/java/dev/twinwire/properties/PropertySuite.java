package dev.twinwire.properties;

import static org.junit.platform.engine.discovery.DiscoverySelectors.selectClass;

import dev.twinwire.properties.cluster.ClusterProperties;
import dev.twinwire.properties.memory.RemoteMemoryProperties;
import dev.twinwire.properties.run.Run;
import dev.twinwire.properties.twin.TwinProperties;
import dev.twinwire.properties.workers.AllocatorProperties;
import dev.twinwire.properties.workers.MrCacheProperties;
import dev.twinwire.properties.workers.RequestMapProperties;
import dev.twinwire.properties.workers.TaggedDiscardProperties;
import dev.twinwire.scenarios.conformance.Check;
import dev.twinwire.scenarios.conformance.Subject;
import dev.twinwire.scenarios.suite.CaseResult;
import dev.twinwire.scenarios.suite.SuiteResult;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import java.util.logging.Level;
import java.util.logging.Logger;
import org.junit.platform.launcher.EngineFilter;
import org.junit.platform.launcher.LauncherDiscoveryRequest;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;
import org.junit.platform.launcher.core.LauncherFactory;
import org.junit.platform.launcher.listeners.SummaryGeneratingListener;
import org.junit.platform.launcher.listeners.TestExecutionSummary;

/**
 * Runs the properties on one backend, with no build tool.
 *
 * @param tries for each property; without it, each has a number of its own
 * @param command gives the command that repeats the property of this name
 */
public record PropertySuite(
    Subject subject, long seed, OptionalInt tries, UnaryOperator<String> command) {
  /** Held, since a logger that is collected forgets its level. */
  private static final Logger JQWIK = Logger.getLogger("net.jqwik");

  /** A class with one jqwik property, and the name by which users choose it. */
  public record Entry(String name, Class<?> type, String summary) {}

  /** Returns every property, in the order in which they run. */
  public static List<Entry> entries() {
    return List.of(
        new Entry(
            "allocator",
            AllocatorProperties.class,
            "Live buffers are apart, a peer reaches each through its key, and idle slabs go back."),
        new Entry(
            "mr-cache",
            MrCacheProperties.class,
            "The device moves the current bytes, whatever was unmapped, evicted or invalidated."),
        new Entry(
            "request-map",
            RequestMapProperties.class,
            "Each request ends once, for a cause of its own, and no id is left."),
        new Entry(
            "tagged-discard",
            TaggedDiscardProperties.class,
            "Each message goes to the right receive, claim or discard, however far it has arrived."),
        new Entry(
            "twin",
            TwinProperties.class,
            "A program of verbs gives the same statuses, events and bytes as on the simulator."),
        new Entry(
            "cluster",
            ClusterProperties.class,
            "Any script keeps the promises that the fuzzer checks."),
        new Entry(
            "remote-memory",
            RemoteMemoryProperties.class,
            "A space is a map as of its last commit, whatever happens to its client."));
  }

  /** Runs these properties, and hands on each result as soon as it is known. */
  public SuiteResult run(List<Entry> entries, Consumer<CaseResult> progress) {
    JQWIK.setLevel(Level.WARNING);
    List<CaseResult> results = new ArrayList<>();
    for (Entry entry : entries) {
      results.add(CaseResult.of(entry.name(), () -> run(entry)));
      progress.accept(results.getLast());
    }
    Map<String, Object> facts = new LinkedHashMap<>(subject.facts());
    facts.put("seed", seed);
    return new SuiteResult("properties", subject.backend(), facts, results);
  }

  private String run(Entry entry) {
    LauncherDiscoveryRequest request =
        LauncherDiscoveryRequestBuilder.request()
            .selectors(selectClass(entry.type()))
            .filters(EngineFilter.includeEngines("jqwik"))
            // jqwik writes no file, and nothing on standard output.
            .configurationParameter("jqwik.database", "")
            .configurationParameter("jqwik.reporting.usejunitplatform", "true")
            .build();
    SummaryGeneratingListener listener = new SummaryGeneratingListener();
    Run run = new Run(subject, seed, tries);
    run.around(() -> LauncherFactory.create().execute(request, listener));

    TestExecutionSummary summary = listener.getSummary();
    if (summary.getTotalFailureCount() > 0) {
      Throwable failure = summary.getFailures().getFirst().getException();
      throw new AssertionError(
          CaseResult.describe(failure) + "\nrepeat it with: " + command.apply(entry.name()),
          failure);
    }
    Check.equal("properties that ran", 1, summary.getTestsSucceededCount());
    return run.describe();
  }
}
