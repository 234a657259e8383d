package dev.twinwire.verbs;

import dev.twinwire.spi.SharedReceiveQueue;
import dev.twinwire.spi.WorkRequest;
import dev.twinwire.verbs.Structs.SrqInitAttr;
import java.lang.foreign.Arena;

/** An {@code ibv_srq}. */
final class VerbsSharedReceiveQueue extends Resource implements SharedReceiveQueue {
  final long handle;
  private final VerbsDevice device;
  private final ReceiveWorkQueue receives;

  VerbsSharedReceiveQueue(VerbsDomain domain, int depth, int maxScatter) {
    super("shared receive queue");
    device = domain.device();
    Result.requireRange(
        "a shared receive queue's depth", depth, 1, device.limits().maxSharedQueueDepth());
    Result.requireRange("maxScatter", maxScatter, 1, device.limits().maxScatter());
    try (Arena arena = Arena.ofConfined()) {
      long attributes = Memory.allocate(arena, SrqInitAttr.SIZE);
      Memory.putInt(attributes + SrqInitAttr.MAX_WR, depth);
      Memory.putInt(attributes + SrqInitAttr.MAX_SGE, maxScatter);
      handle =
          CFunction.IBV_CREATE_SRQ
              .call(domain.handle, attributes)
              .pointer("create a shared receive queue of depth " + depth);
    }
    receives =
        new ReceiveWorkQueue(
            device.receives,
            device.operations.postSharedReceive(),
            handle,
            device.events,
            maxScatter);
    use(domain);
  }

  @Override
  public int postReceives(WorkRequest[] batch, int count) {
    requireOpen();
    return receives.post(batch, count);
  }

  @Override
  VerbsDevice device() {
    return device;
  }

  @Override
  void destroy() {
    CFunction.IBV_DESTROY_SRQ.call(handle).checkDestroyed("a shared receive queue");
  }
}
