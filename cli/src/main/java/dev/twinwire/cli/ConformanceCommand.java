package dev.twinwire.cli;

import dev.twinwire.scenarios.conformance.Case;
import dev.twinwire.scenarios.conformance.Conformance;
import dev.twinwire.scenarios.conformance.Subject;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

/** {@code twinwire conformance}. */
@Command(
    name = "conformance",
    description = {
      "Check a device, or the simulator, against the rules of verbs.",
      "Where the rules leave a choice, the report says what the device did."
    })
final class ConformanceCommand implements Callable<Integer> {
  @Mixin private SubjectOptions device = new SubjectOptions();
  @Mixin private SuiteOptions suite = new SuiteOptions();
  @Mixin private Output output = new Output();

  @Override
  public Integer call() throws IOException {
    List<Case> cases = suite.select(Conformance.cases(), Case::name);
    if (suite.wantsList()) {
      return suite.list(cases, Case::name, Case::summary, output);
    }
    Subject subject = device.subject(suite.seed());
    return suite.run(progress -> Conformance.run(subject, cases, progress), output);
  }
}
