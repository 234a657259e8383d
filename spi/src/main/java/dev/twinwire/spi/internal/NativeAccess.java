package dev.twinwire.spi.internal;

import dev.twinwire.spi.Finding;
import dev.twinwire.spi.TransportException;
import java.util.Optional;
import java.util.Set;

/** What a backend's module needs of the JVM and the platform before it may call C. */
public final class NativeAccess {
  /** Those that share the backends' constants, structs and calling rules. */
  private static final Set<String> ARCHITECTURES = Set.of("amd64", "aarch64");

  private NativeAccess() {}

  /**
   * Returns the first thing that is missing, if any.
   *
   * @param restrictedCall is the module's own, and the only way to learn whether the JVM refuses or
   *     just warns
   */
  public static Optional<Finding> obstacle(Module module, Runnable restrictedCall) {
    String system = System.getProperty("os.name", "");
    String architecture = System.getProperty("os.arch", "");
    if (!system.equals("Linux") || !ARCHITECTURES.contains(architecture)) {
      return Optional.of(
          new Finding(
              "platform",
              "this is " + system + " on " + architecture,
              "run on Linux on x86-64 or AArch64, or choose the tcp backend"));
    }
    try {
      restrictedCall.run();
      return Optional.empty();
    } catch (IllegalCallerException denied) {
      return Optional.of(of(module));
    }
  }

  /** Ask before any native call: once the JVM has warned of the flag, it counts as given. */
  public static Finding of(Module module) {
    if (module.isNativeAccessEnabled()) {
      return new Finding("native access", "enabled", null);
    }
    return new Finding(
        "native access",
        "native access is not enabled",
        "start the JVM with --enable-native-access="
            + (module.isNamed() ? module.getName() : "ALL-UNNAMED"));
  }

  public static TransportException unavailable(Finding obstacle) {
    return new TransportException(
        TransportException.Reason.UNAVAILABLE, obstacle.detail() + "; " + obstacle.remedy());
  }
}
