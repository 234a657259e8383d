package dev.twinwire.cli;

import static dev.twinwire.cli.CommandFailure.require;

import dev.twinwire.scenarios.conformance.Case;
import dev.twinwire.scenarios.conformance.Conformance;
import dev.twinwire.scenarios.conformance.Subject;
import dev.twinwire.sim.Profile;
import java.io.IOException;
import java.net.InetAddress;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** {@code twinwire conformance}. */
@Command(
    name = "conformance",
    description = {
      "Check a device, or the simulator, against the rules of verbs.",
      "Where the rules leave a choice, the report says what the device did."
    })
final class ConformanceCommand implements Callable<Integer> {
  @Mixin private BackendOptions backend = new BackendOptions();
  @Mixin private SuiteOptions suite = new SuiteOptions();

  @Option(
      names = "--profile",
      paramLabel = "NAME",
      description = "The simulated device: rxe (default), strict or tiny.")
  private @Nullable String profile;

  @Mixin private Output output = new Output();

  @Override
  public Integer call() throws IOException {
    List<Case> cases = suite.select(Conformance.cases(), Case::name);
    if (suite.wantsList()) {
      return suite.list(cases, Case::name, Case::summary, output);
    }
    Subject subject = subject();
    return suite.run(progress -> Conformance.run(subject, cases, progress), output);
  }

  private Subject subject() {
    InetAddress address = backend.address();
    if (!backend.isSim()) {
      require(profile == null, "--profile is for --backend sim");
      return Subject.real(backend.create(), address);
    }
    try {
      return Subject.simulated(
          profile == null ? Profile.rxe() : Profile.named(profile), suite.seed());
    } catch (IllegalArgumentException e) {
      throw CommandFailure.usage(String.valueOf(e.getMessage()));
    }
  }
}
