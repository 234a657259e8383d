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
    },
    footer = {
      "%nThe suite opens the device twice and connects the two, so it needs no second host."
          + " disconnect-by-kill starts a second JVM and kills it with SIGKILL.",
      "%nA case that cannot run is skipped, with the reason. register-huge-region needs a "
          + "pin limit above 2 GiB, and 1 GiB of free memory. register-at-pin-limit needs a limit"
          + " of at most 256 MiB, and root has no limit. So run 'register-*' again as an ordinary"
          + " user, after 'ulimit -l 8192'. Root can become one with 'setpriv --reuid=65534 "
          + "--regid=65534 --clear-groups COMMAND'.",
      "%nJSON keys: backend, passed, failed, skipped and cases; on the simulator also "
          + "digest. Each case has name, status, seconds and, if there is one, detail."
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
