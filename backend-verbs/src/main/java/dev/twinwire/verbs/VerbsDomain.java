package dev.twinwire.verbs;

import dev.twinwire.spi.Access;
import dev.twinwire.spi.Capability;
import dev.twinwire.spi.Domain;
import dev.twinwire.spi.QueuePair;
import dev.twinwire.spi.QueuePairSpec;
import dev.twinwire.spi.Region;
import dev.twinwire.spi.SharedReceiveQueue;
import dev.twinwire.spi.Window;
import java.lang.foreign.MemorySegment;
import java.util.Set;

/** An {@code ibv_pd}. */
final class VerbsDomain extends Resource implements Domain {
  final long handle;
  private final VerbsDevice device;

  VerbsDomain(VerbsDevice device) {
    super("protection domain");
    this.device = device;
    handle = CFunction.IBV_ALLOC_PD.call(device.context).pointer("create a protection domain");
    use(device);
  }

  @Override
  public Region register(MemorySegment memory, Set<Access> access) {
    requireOpen();
    return new VerbsRegion(this, memory, access);
  }

  @Override
  public QueuePair createQueuePair(QueuePairSpec spec) {
    requireOpen();
    return new VerbsQueuePair(this, spec);
  }

  @Override
  public SharedReceiveQueue createSharedReceiveQueue(int depth, int maxScatter) {
    requireOpen();
    device.require(Capability.SHARED_RECEIVE_QUEUES);
    return new VerbsSharedReceiveQueue(this, depth, maxScatter);
  }

  @Override
  public Window createWindow(Region region, long address, long length, Set<Access> access) {
    requireOpen();
    device.require(Capability.MEMORY_WINDOWS);
    return new VerbsWindow(this, sibling(region, VerbsRegion.class), address, length, access);
  }

  @Override
  VerbsDevice device() {
    return device;
  }

  @Override
  void destroy() {
    CFunction.IBV_DEALLOC_PD.call(handle).checkDestroyed("a protection domain");
  }
}
