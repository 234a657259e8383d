package dev.twinwire.sim.faults;

import dev.twinwire.spi.Access;
import dev.twinwire.spi.Capability;
import dev.twinwire.spi.Domain;
import dev.twinwire.spi.QueuePair;
import dev.twinwire.spi.QueuePairSpec;
import dev.twinwire.spi.Region;
import dev.twinwire.spi.SharedReceiveQueue;
import dev.twinwire.spi.TransportException;
import dev.twinwire.spi.Window;
import dev.twinwire.spi.WorkRequest;
import java.lang.foreign.MemorySegment;
import java.util.Set;
import java.util.function.Supplier;

/** A protection domain that refuses registrations on demand, and at the injected pin limit. */
final class FaultyDomain implements Domain {
  private final FaultyBackend faults;
  private final FaultyDevice device;
  private final Domain domain;

  FaultyDomain(FaultyBackend faults, FaultyDevice device, Domain domain) {
    this.faults = faults;
    this.device = device;
    this.domain = domain;
  }

  @Override
  public Region register(MemorySegment memory, Set<Access> access) {
    return meter(memory, access, () -> domain.register(memory, access));
  }

  @Override
  public Region registerForPeers(MemorySegment memory, Set<Access> access) {
    return meter(memory, access, () -> domain.registerForPeers(memory, access));
  }

  private Region meter(MemorySegment memory, Set<Access> access, Supplier<Region> registration) {

    if (faults.registrations().admit(1) == 0) {
      throw new TransportException(
          TransportException.Reason.NO_RESOURCES, "the registration was refused by injection");
    }
    MeteredHost meter = faults.meter();
    long pinnedBytes = meter.inWholePages(memory.byteSize());
    meter.pin(pinnedBytes);
    Region region;
    try {
      region = new MeteredRegion(registration.get(), pinnedBytes);
    } catch (RuntimeException e) {
      meter.unpin(pinnedBytes);
      throw e;
    }
    meter.notePeak();
    faults.registered(region, access);
    return region;
  }

  @Override
  public QueuePair createQueuePair(QueuePairSpec spec) {
    device.requireWorking();
    SharedReceiveQueue shared = spec.sharedReceiveQueue();
    QueuePairSpec unwrapped =
        QueuePairSpec.builder(((FaultyDevice.Completions) spec.sendCompletions()).queue)
            .receiveCompletions(((FaultyDevice.Completions) spec.receiveCompletions()).queue)
            .sharedReceiveQueue(shared == null ? null : ((SharedReceives) shared).queue())
            .sendDepth(spec.sendDepth())
            .receiveDepth(spec.receiveDepth())
            .maxScatter(spec.maxScatter())
            .inlineBytes(spec.inlineBytes())
            .rnrRetries(spec.rnrRetries())
            .rnrDelay(spec.rnrDelay())
            .answerTimeout(spec.answerTimeout())
            .trafficClass(spec.trafficClass())
            .build();
    QueuePair queuePair = new FaultyQueuePair(faults, device, domain.createQueuePair(unwrapped));
    device.opened(queuePair);
    return queuePair;
  }

  @Override
  public SharedReceiveQueue createSharedReceiveQueue(int depth, int maxScatter) {
    device.require(Capability.SHARED_RECEIVE_QUEUES);
    return new SharedReceives(
        domain.createSharedReceiveQueue(depth, maxScatter), faults.receivePosts());
  }

  @Override
  public Window createWindow(Region region, long address, long length, Set<Access> access) {
    device.require(Capability.MEMORY_WINDOWS);
    return domain.createWindow(((MeteredRegion) region).region, address, length, access);
  }

  @Override
  public void close() {
    domain.close();
  }

  private record SharedReceives(SharedReceiveQueue queue, Trigger refusals)
      implements SharedReceiveQueue {
    @Override
    public int postReceives(WorkRequest[] batch, int count) {
      int admitted = refusals.admit(count);
      return admitted == 0 ? 0 : queue.postReceives(batch, admitted);
    }

    @Override
    public void close() {
      queue.close();
    }
  }

  private final class MeteredRegion implements Region {
    private final Region region;
    private final long pinnedBytes;
    private boolean closed;

    MeteredRegion(Region region, long pinnedBytes) {
      this.region = region;
      this.pinnedBytes = pinnedBytes;
    }

    @Override
    public long address() {
      return region.address();
    }

    @Override
    public long length() {
      return region.length();
    }

    @Override
    public int localKey() {
      return region.localKey();
    }

    @Override
    public int remoteKey() {
      return region.remoteKey();
    }

    @Override
    public void suspend() {
      region.suspend();
    }

    @Override
    public boolean resume() {
      return region.resume();
    }

    @Override
    public void close() {
      if (!closed) {
        faults.deregistering(this);
        region.close();
        closed = true;
        faults.meter().unpin(pinnedBytes);
      }
    }
  }
}
