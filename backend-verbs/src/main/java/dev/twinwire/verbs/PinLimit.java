package dev.twinwire.verbs;

import dev.twinwire.spi.Finding;
import dev.twinwire.spi.Host;
import dev.twinwire.verbs.Structs.Rlimit;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;

/** How much memory Linux lets this process lock. */
final class PinLimit {
  /** The default of current distributions. Older ones and some containers have 64 KiB. */
  private static final long WORKABLE_BYTES = 8L << 20;

  static final String REMEDY =
      "raise it with 'ulimit -l unlimited' (memlock in /etc/security/limits.conf, LimitMEMLOCK in a"
          + " systemd unit, --ulimit memlock=-1 for Docker)";

  private PinLimit() {}

  static long bytes() {
    if (isExempt(read("/proc/self/status"), read("/proc/self/uid_map"))) {
      return Host.UNLIMITED;
    }
    try (Arena arena = Arena.ofConfined()) {
      long limit = Memory.allocate(arena, Rlimit.SIZE);
      CFunction.GETRLIMIT.call(Abi.RLIMIT_MEMLOCK, limit).check("read the memlock limit");
      long bytes = Memory.getLong(limit + Rlimit.RLIM_CUR);
      return bytes < 0 ? Host.UNLIMITED : bytes;
    }
  }

  static Finding finding(long bytes) {
    return new Finding("memlock", describe(bytes), bytes < WORKABLE_BYTES ? REMEDY : null);
  }

  static String describe(long bytes) {
    return "the memlock limit is "
        + (bytes == Host.UNLIMITED ? "unlimited" : bytes / 1024 + " KiB");
  }

  /** CAP_IPC_LOCK lifts the limit, but not for the root of a container's own user namespace. */
  static boolean isExempt(String status, String userMap) {
    boolean firstNamespace = userMap.isBlank() || userMap.strip().matches("0\\s+0\\s+4294967295");
    String label = "CapEff:";
    return firstNamespace
        && status
            .lines()
            .filter(line -> line.startsWith(label))
            .mapToLong(line -> Long.parseUnsignedLong(line.substring(label.length()).strip(), 16))
            .anyMatch(capabilities -> (capabilities & (1L << Abi.CAP_IPC_LOCK)) != 0);
  }

  private static String read(String file) {
    try {
      return Files.readString(Path.of(file), StandardCharsets.ISO_8859_1);
    } catch (IOException absent) {
      return "";
    }
  }
}
