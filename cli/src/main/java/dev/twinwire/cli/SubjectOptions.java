package dev.twinwire.cli;

import static dev.twinwire.cli.CommandFailure.require;

import dev.twinwire.scenarios.conformance.Subject;
import dev.twinwire.sim.Profile;
import java.net.InetAddress;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The mixin that chooses the device to judge: a real one, or a profile of the simulator. */
final class SubjectOptions {
  @Mixin private BackendOptions backend = new BackendOptions();

  @Option(
      names = "--profile",
      paramLabel = "NAME",
      description = "The simulated device: rxe (default), strict or tiny.")
  private @Nullable String profile;

  Subject subject(long seed) {
    InetAddress address = backend.address();
    if (!backend.isSim()) {
      require(profile == null, "--profile is for --backend sim");
      return Subject.real(backend.create(), address);
    }
    try {
      return Subject.simulated(profile == null ? Profile.rxe() : Profile.named(profile), seed);
    } catch (IllegalArgumentException e) {
      throw CommandFailure.usage(String.valueOf(e.getMessage()));
    }
  }

  /** Returns the options that choose the same device again. */
  String asArguments() {
    InetAddress address = backend.address();
    return "--backend "
        + backend.name()
        + (address == null ? "" : " --address " + address.getHostAddress())
        + (profile == null ? "" : " --profile " + Profile.named(profile).name());
  }
}
