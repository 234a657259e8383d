package dev.twinwire.verbs;

import dev.twinwire.spi.Capability;
import dev.twinwire.spi.Limits;
import dev.twinwire.verbs.Structs.DeviceAttr;
import dev.twinwire.verbs.Structs.PortAttr;
import java.lang.foreign.Arena;
import java.util.function.BooleanSupplier;

/**
 * What a device says about itself and one port.
 *
 * @param initiatorDepth how many reads and atomics a queue pair may have outstanding
 * @param responderResources how many of its peer's it can serve at once
 * @param driver what else is known of it
 */
record Attributes(Limits limits, int initiatorDepth, int responderResources, Driver driver) {
  /** Bounds the prebuilt scatter lists; no common device offers more. */
  static final int MAX_SCATTER = 32;

  /** What a connection request has left after rdma_cm's header. Answers have more room. */
  static final int MAX_PRIVATE_DATA_BYTES = 56;

  static Attributes query(long context, int port) {
    try (Arena arena = Arena.ofConfined()) {
      return decode(
          queryDevice(arena, context),
          queryPort(arena, context, port),
          () -> VerbsWindow.canBeMade(context));
    }
  }

  static long queryDevice(Arena arena, long context) {
    long attributes = Memory.allocate(arena, DeviceAttr.SIZE);
    CFunction.IBV_QUERY_DEVICE.call(context, attributes).check("query the device");
    return attributes;
  }

  static long queryPort(Arena arena, long context, int port) {
    long attributes = Memory.allocate(arena, PortAttr.ROOM);
    CFunction.IBV_QUERY_PORT.call(context, port, attributes).check("query port " + port);
    return attributes;
  }

  static Attributes decode(long device, long port, BooleanSupplier makesWindows) {
    // bnxt_re refuses the depth that it advertises.
    int sharedDepth = Memory.getInt(device + DeviceAttr.MAX_SRQ_WR) - 1;
    boolean shared = Memory.getInt(device + DeviceAttr.MAX_SRQ) > 0 && sharedDepth > 0;
    int windows = Abi.IBV_DEVICE_MEM_WINDOW_TYPE_2A | Abi.IBV_DEVICE_MEM_WINDOW_TYPE_2B;
    int scatter = orLess(MAX_SCATTER, Memory.getInt(device + DeviceAttr.MAX_SGE));
    scatter = orLess(scatter, Memory.getInt(device + DeviceAttr.MAX_SGE_RD));
    scatter = orLess(scatter, Memory.getInt(device + DeviceAttr.MAX_SRQ_SGE));
    long regionBytes = Memory.getLong(device + DeviceAttr.MAX_MR_SIZE);
    Limits limits =
        Limits.builder()
            .maxQueueDepth(Memory.getInt(device + DeviceAttr.MAX_QP_WR))
            .maxSharedQueueDepth(Math.max(1, sharedDepth))
            .maxCompletionEntries(Memory.getInt(device + DeviceAttr.MAX_CQE))
            .maxScatter(scatter)
            .maxQueuePairs(Memory.getInt(device + DeviceAttr.MAX_QP))
            .maxPrivateDataBytes(MAX_PRIVATE_DATA_BYTES)
            .maxRegionBytes(regionBytes > 0 ? regionBytes : Long.MAX_VALUE)
            .maxMessageBytes(orLess(Integer.MAX_VALUE, Memory.getInt(port + PortAttr.MAX_MSG_SZ)))
            .capability(
                Capability.ATOMICS,
                Memory.getInt(device + DeviceAttr.ATOMIC_CAP) != Abi.IBV_ATOMIC_NONE)
            .capability(Capability.SHARED_RECEIVE_QUEUES, shared)
            .capability(
                Capability.MEMORY_WINDOWS,
                (Memory.getInt(device + DeviceAttr.DEVICE_CAP_FLAGS) & windows) != 0
                    && makesWindows.getAsBoolean())
            .build();
    return new Attributes(
        limits,
        readDepth(device + DeviceAttr.MAX_QP_INIT_RD_ATOM),
        readDepth(device + DeviceAttr.MAX_QP_RD_ATOM),
        Driver.of(Memory.getInt(device + DeviceAttr.VENDOR_ID)));
  }

  /** Applies an unsigned limit that drivers leave at 0 when they have nothing to say. */
  private static int orLess(int value, int limit) {
    return limit > 0 ? Math.min(value, limit) : value;
  }

  /** The handshake has one byte for a depth, and reserves the highest value. */
  private static int readDepth(long address) {
    return Math.clamp(Memory.getInt(address), 0, Abi.RDMA_MAX_RESP_RES - 1);
  }
}
