package dev.twinwire.shm;

import dev.twinwire.spi.Finding;
import dev.twinwire.spi.internal.NativeAccess;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Optional;

/** What the JVM and the host must offer before {@link Libc} may be touched. */
final class Prerequisites {
  /** What the kernel reports for a user who has no id in this user namespace. */
  private static final int OVERFLOW_USER = 65534;

  private Prerequisites() {}

  /** Returns the first thing that is missing, if any. */
  @SuppressWarnings("restricted") // It is tried in order to see whether it is allowed.
  static Optional<Finding> obstacle() {
    return NativeAccess.obstacle(
            Prerequisites.class.getModule(),
            () -> {
              var _ = MemorySegment.NULL.reinterpret(0);
            })
        .or(Prerequisites::missingFunction)
        .or(Prerequisites::ambiguousUser);
  }

  static Finding nativeAccess() {
    return NativeAccess.of(Prerequisites.class.getModule());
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
