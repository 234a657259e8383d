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
import java.util.concurrent.ThreadLocalRandom;

/** An {@code ibv_pd}. */
final class VerbsDomain extends Resource implements Domain {
  /**
   * The bits that a region's address shares with the real one, since mlx4 picks pages of up to 2
   * GiB by that.
   */
  private static final long PLACE_IN_PAGE = (1L << 32) - 1;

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
    return new VerbsRegion(this, memory, access, memory.address());
  }

  /** Not for local work: mlx5 copies small messages with the CPU, to the address as it stands. */
  @Override
  public Region registerForPeers(MemorySegment memory, Set<Access> access) {
    if (!device.attributes.driver().reusesKeys() || !CFunction.IBV_REG_MR_IOVA.isPresent()) {
      return register(memory, access);
    }
    requireOpen();
    long random = ThreadLocalRandom.current().nextLong(1L << 62);
    return new VerbsRegion(
        this, memory, access, (random & ~PLACE_IN_PAGE) | (memory.address() & PLACE_IN_PAGE));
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
