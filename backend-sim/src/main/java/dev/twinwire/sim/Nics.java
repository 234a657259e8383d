package dev.twinwire.sim;

import dev.twinwire.spi.Capability;
import dev.twinwire.spi.Host;
import dev.twinwire.spi.Limits;
import java.util.List;

/**
 * Real NICs, as the verbs backend presents them. The limits are those in each driver's {@code
 * query_device}; one that the firmware decides is a plausible value, marked as such.
 */
final class Nics {
  private static final int MTU = 4096;

  static final List<Profile> ALL =
      List.of(
          profile(
              "mlx5",
              Temper.MLX5,
              316,
              limits(Capability.values())
                  .maxQueueDepth(8192) // firmware
                  .maxSharedQueueDepth(32_766) // firmware
                  .maxCompletionEntries((1 << 22) - 1) // firmware
                  .maxScatter(30)
                  .maxMessageBytes(1L << 30)), // firmware
          // Its kernel driver advertises windows, but its provider cannot make one.
          profile(
              "bnxt",
              Temper.BNXT,
              96,
              limits(Capability.ATOMICS, Capability.SHARED_RECEIVE_QUEUES)
                  .maxQueueDepth(65_534) // firmware
                  .maxSharedQueueDepth(65_533) // firmware
                  .maxCompletionEntries(0xF_FFFF)
                  .maxScatter(6)
                  .maxRegionBytes(1L << 39)),
          // The E810. It advertises no windows of type 2.
          profile(
              "irdma",
              Temper.IRDMA,
              101,
              limits()
                  .maxQueueDepth(4063)
                  .maxCompletionEntries(1_048_574)
                  .maxScatter(13)
                  .maxRegionBytes(1L << 45)),
          profile(
              "qedr",
              Temper.QEDR,
              256,
              limits(Capability.ATOMICS, Capability.SHARED_RECEIVE_QUEUES)
                  .maxQueueDepth(0x7FFF)
                  .maxSharedQueueDepth(0x7FFE)
                  .maxCompletionEntries(0x7FFE)
                  .maxScatter(4)
                  .maxRegionBytes(1L << 40)),
          // providers/mana/wr.c ignores the inline flag, so the backend grants no inline bytes.
          profile(
              "mana",
              Temper.MANA,
              0,
              limits()
                  .maxQueueDepth(32_768) // firmware
                  .maxCompletionEntries(32_768) // the same value
                  .maxScatter(15))); // firmware

  private Nics() {}

  private static Limits.Builder limits(Capability... capabilities) {
    Limits.Builder builder =
        Limits.builder()
            .maxQueuePairs(1 << 16) // firmware
            .maxRegionBytes(Host.UNLIMITED)
            .maxMessageBytes(Integer.MAX_VALUE);
    for (Capability capability : capabilities) {
      builder.capability(capability, true);
    }
    return builder;
  }

  private static Profile profile(String name, Temper temper, int inline, Limits.Builder limits) {
    return new Profile(name, temper, limits.build(), MTU, inline, Host.UNLIMITED);
  }
}
