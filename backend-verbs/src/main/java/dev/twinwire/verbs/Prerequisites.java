package dev.twinwire.verbs;

import dev.twinwire.spi.Finding;
import dev.twinwire.spi.TransportException;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.Optional;
import java.util.Set;

/** What the JVM and the host must offer before any other class of this package may be touched. */
final class Prerequisites {
  /** Those that share the constants in {@link Abi} and the calling rules of {@link Native}. */
  private static final Set<String> ARCHITECTURES = Set.of("amd64", "aarch64");

  private Prerequisites() {}

  /** Returns the first thing that is missing, if any. */
  static Optional<Finding> obstacle() {
    String system = System.getProperty("os.name", "");
    String architecture = System.getProperty("os.arch", "");
    if (!system.equals("Linux") || !ARCHITECTURES.contains(architecture)) {
      return Optional.of(
          new Finding(
              "platform",
              "this is " + system + " on " + architecture,
              "run on Linux on x86-64 or AArch64, or choose the tcp backend"));
    }
    return isNativeAccessDenied() ? Optional.of(nativeAccess()) : missingLibrary();
  }

  /**
   * Ask before any native call: once the JVM has warned of the missing flag, it counts as given.
   */
  static Finding nativeAccess() {
    Module module = Prerequisites.class.getModule();
    if (module.isNativeAccessEnabled()) {
      return new Finding("native access", "enabled", null);
    }
    return new Finding(
        "native access",
        "native access is not enabled",
        "start the JVM with --enable-native-access="
            + (module.isNamed() ? module.getName() : "ALL-UNNAMED"));
  }

  static TransportException unavailable(Finding finding) {
    return new TransportException(
        TransportException.Reason.UNAVAILABLE, finding.detail() + "; " + finding.remedy());
  }

  @SuppressWarnings("restricted") // The only way to learn whether the JVM refuses or just warns.
  private static boolean isNativeAccessDenied() {
    try {
      var _ = MemorySegment.NULL.reinterpret(0);
      return false;
    } catch (IllegalCallerException denied) {
      return true;
    }
  }

  private static Optional<Finding> missingLibrary() {
    return Arrays.stream(CFunction.values())
        .filter(function -> !function.isPresent() && function != CFunction.IBV_REG_MR_IOVA)
        .findFirst()
        .map(function ->
            new Finding(
                "library",
                function.library()
                    + " is not installed, or is too old to have "
                    + function.symbol(),
                "install rdma-core 23 or later: 'apt install libibverbs1 ibverbs-providers librdmacm1'"
                    + " or 'dnf install libibverbs librdmacm'"));
  }
}
