package dev.twinwire.shm;

import dev.twinwire.spi.Finding;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Optional;
import java.util.Set;

/** What the JVM and the host must offer before {@link Libc} may be touched. */
final class Prerequisites {
  /** Those that share this package's constants, structs and calling rules. */
  private static final Set<String> ARCHITECTURES = Set.of("amd64", "aarch64");

  /** What the kernel reports for a user who has no id in this user namespace. */
  private static final int OVERFLOW_USER = 65534;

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
    if (isNativeAccessDenied()) {
      return Optional.of(nativeAccess());
    }
    return missingFunction().or(Prerequisites::ambiguousUser);
  }

  /** Ask before any native call: once the JVM has warned of the flag, it counts as given. */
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

  @SuppressWarnings("restricted") // The only way to learn whether the JVM refuses or just warns.
  private static boolean isNativeAccessDenied() {
    try {
      var _ = MemorySegment.NULL.reinterpret(0);
      return false;
    } catch (IllegalCallerException denied) {
      return true;
    }
  }

  private static Optional<Finding> missingFunction() {
    return Arrays.stream(Libc.Function.values())
        .filter(function -> !function.isPresent())
        .findFirst()
        .map(function ->
            new Finding(
                "library",
                "the C library has no " + function.symbol(),
                "use glibc 2.27 or later, or choose the tcp backend"));
  }

  private static Optional<Finding> ambiguousUser() {
    try (Arena arena = Arena.ofConfined()) {
      if (new Libc(arena).call(Libc.Function.GETEUID, 0, 0, 0, 0) != OVERFLOW_USER
          || Files.readString(Path.of("/proc/self/uid_map")).strip().endsWith(" 4294967295")) {
        return Optional.empty();
      }
    } catch (IOException _) {
      // This kernel has no user namespaces.
      return Optional.empty();
    }
    return Optional.of(
        new Finding(
            "user",
            "user " + OVERFLOW_USER + " of a user namespace cannot be told from users outside it",
            "run as another user, or choose the tcp backend"));
  }
}
