package dev.twinwire.verbs;

import dev.twinwire.spi.Finding;
import dev.twinwire.spi.internal.NativeAccess;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.Optional;

/** What the JVM and the host must offer before any other class of this package may be touched. */
final class Prerequisites {
  private Prerequisites() {}

  /** Returns the first thing that is missing, if any. */
  @SuppressWarnings("restricted") // It is tried in order to see whether it is allowed.
  static Optional<Finding> obstacle() {
    return NativeAccess.obstacle(
            Prerequisites.class.getModule(),
            () -> {
              var _ = MemorySegment.NULL.reinterpret(0);
            })
        .or(Prerequisites::missingLibrary);
  }

  static Finding nativeAccess() {
    return NativeAccess.of(Prerequisites.class.getModule());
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
