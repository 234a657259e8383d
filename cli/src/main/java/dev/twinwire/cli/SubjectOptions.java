package dev.twinwire.cli;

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
      description = BackendOptions.PROFILES + " (default: rxe).")
  private @Nullable String profile;

  Subject subject(long seed) {
    InetAddress address = backend.address();
    if (profile != null) {
      return Subject.simulated(backend.profile(profile), seed);
    }
    return backend.isSim()
        ? Subject.simulated(Profile.rxe(), seed)
        : Subject.real(backend.create(), address);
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
