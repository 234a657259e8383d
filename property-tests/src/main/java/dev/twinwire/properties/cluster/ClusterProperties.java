package dev.twinwire.properties.cluster;

import dev.twinwire.properties.run.OnAnyBackend;
import dev.twinwire.properties.run.Run;
import dev.twinwire.scenarios.conformance.Testbed;
import dev.twinwire.scenarios.exec.Executor;
import dev.twinwire.scenarios.exec.Failure;
import dev.twinwire.scenarios.exec.Report;
import dev.twinwire.scenarios.exec.Target;
import dev.twinwire.scenarios.script.Script;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.lifecycle.AddLifecycleHook;

/**
 * {@code cluster}: {@link Scripts} under the fuzzer's executor and checkers. On the simulator, each
 * script names a profile of its own.
 */
@AddLifecycleHook(OnAnyBackend.class)
public final class ClusterProperties {
  @Property(tries = 200)
  void everyPromiseHolds(@ForAll("scripts") Script script, Run run) {
    Report report = Executor.run(script, target(run));
    Failure failure = report.failure();
    if (failure != null) {
      throw new AssertionError(failure.describe(script));
    }
    run.reach("steps", report.steps());
  }

  @Provide
  Arbitrary<Script> scripts() {
    return Scripts.of(target(Run.current()));
  }

  private static Target target(Run run) {
    if (run.subject().profile().isPresent()) {
      return Target.simulator();
    }
    try (Testbed host = run.subject().newTestbed("cluster")) {
      return Target.real(host.a(), host.address());
    }
  }
}
