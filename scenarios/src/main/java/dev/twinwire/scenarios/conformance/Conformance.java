package dev.twinwire.scenarios.conformance;

import dev.twinwire.scenarios.suite.CaseResult;
import dev.twinwire.scenarios.suite.SuiteResult;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Runs the conformance suite. */
public final class Conformance {
  private Conformance() {}

  /** Returns every case, in the order in which they run. */
  public static List<Case> cases() {
    return Stream.of(
            HostCases.class,
            DeviceCases.class,
            CloseCases.class,
            MemoryCases.class,
            ConnectCases.class,
            HandOverCases.class,
            DisconnectCases.class,
            SendCases.class,
            RnrCases.class,
            RetryCases.class,
            OneSidedCases.class,
            AccessCases.class,
            AtomicCases.class,
            PostCases.class,
            QueueCases.class,
            ErrorCases.class,
            SharedQueueCases.class,
            WindowCases.class,
            WaitCases.class,
            FaultCases.class)
        .flatMap(group -> Case.in(group).stream())
        .toList();
  }

  /**
   * Runs the cases, each on devices of its own, and hands on each result as soon as it is known.
   */
  public static SuiteResult run(Subject subject, List<Case> cases, Consumer<CaseResult> progress) {
    List<CaseResult> results = new ArrayList<>();
    for (Case each : cases) {
      CaseResult result = CaseResult.of(each.name(), () -> run(subject, each));
      results.add(result);
      progress.accept(result);
    }
    return new SuiteResult("conformance", subject.backend(), subject.facts(), results);
  }

  private static String run(Subject subject, Case each) throws Exception {
    String outcome;
    try (Testbed testbed = subject.newTestbed(each.name());
        Rig rig = new Rig(testbed)) {
      outcome = each.run(rig);
    }
    if (each.hasOutcome()) {
      Deviations.check(each.name(), subject.column(), outcome);
    }
    return outcome;
  }
}
