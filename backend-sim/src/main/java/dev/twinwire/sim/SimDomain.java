package dev.twinwire.sim;

import dev.twinwire.spi.Access;
import dev.twinwire.spi.Capability;
import dev.twinwire.spi.CompletionQueue;
import dev.twinwire.spi.Domain;
import dev.twinwire.spi.Limits;
import dev.twinwire.spi.QueuePair;
import dev.twinwire.spi.QueuePairSpec;
import dev.twinwire.spi.Region;
import dev.twinwire.spi.SharedReceiveQueue;
import dev.twinwire.spi.TransportException;
import dev.twinwire.spi.TransportException.Reason;
import dev.twinwire.spi.Window;
import java.lang.foreign.MemorySegment;
import java.util.EnumSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A protection domain: checks what is made from it, and decides what a key reaches. */
final class SimDomain extends Resource implements Domain {
  final SimDevice device;
  int regions;
  int windows;
  int queuePairs;
  int sharedQueues;

  SimDomain(SimDevice device) {
    super(device.process, "domain");
    this.device = device;
  }

  @Override
  public Region register(MemorySegment memory, Set<Access> access) {
    return register(memory, access, false);
  }

  @Override
  public Region registerForPeers(MemorySegment memory, Set<Access> access) {
    return register(memory, access, process.temper().has(Quirk.REUSES_KEYS));
  }

  private Region register(MemorySegment memory, Set<Access> access, boolean relocated) {

    synchronized (world) {
      enter();
      device.requireWorking();
      Set<Access> rights = copyOf(access);
      checkRegistration(memory, rights);
      Pages pages = process.memory.find(memory.address());
      if (pages != null
          && (pages.state != Pages.State.IN_USE
              || !SimRegion.covers(
                  pages.realAddress, pages.capacity, memory.address(), memory.byteSize()))) {
        throw new TransportException(Reason.BAD_MEMORY, "the memory is not mapped");
      }
      if (process.node.faults.registrations.strikes()) {
        process.node.trace(TraceEvent.Kind.FAULT, 0, 0, memory.byteSize(), "registration refused");
        throw new TransportException(Reason.NO_RESOURCES, "cannot register: injected fault");
      }
      return new SimRegion(this, memory, pages, rights, relocated);
    }
  }

  private void checkRegistration(MemorySegment memory, Set<Access> rights) {
    boolean writable = rights.contains(Access.LOCAL_WRITE);
    if (!memory.scope().isAlive()) {
      throw new TransportException(Reason.BAD_MEMORY, "the memory's arena is closed");
    }
    if (!memory.isNative() || memory.byteSize() == 0) {
      throw invalid("only native memory of at least one byte can be registered");
    }
    if (!writable
        && (rights.contains(Access.REMOTE_WRITE) || rights.contains(Access.REMOTE_ATOMIC))) {
      throw invalid("remote write and atomic rights need LOCAL_WRITE");
    }
    long largest = process.temper().largestRegion(device.limits());
    if (memory.byteSize() > largest) {
      throw new TransportException(
          Reason.NO_RESOURCES,
          "a region of " + memory.byteSize() + " bytes is above the device's " + largest);
    }
    if (memory.address() < process.memory.pageBytes) {
      throw new TransportException(Reason.BAD_MEMORY, "the memory is not mapped");
    }
    if (writable && memory.isReadOnly()) {
      throw new TransportException(
          Reason.BAD_MEMORY, "read-only memory cannot be given write rights");
    }
    // A window might allow writes, so Linux pins a region that allows windows for writing.
    if ((writable || rights.contains(Access.BIND_WINDOW))
        && memory.isMapped()
        && (memory.isReadOnly() || !process.temper().pinsWritableFiles())) {
      throw new TransportException(Reason.BAD_MEMORY, "a mapped file cannot be pinned for writing");
    }
    if (memory.isMapped() && endsPastItsFile(memory)) {
      throw new TransportException(
          Reason.BAD_MEMORY, "the mapping reaches past the end of its file");
    }
  }

  private static boolean endsPastItsFile(MemorySegment memory) {
    MemorySegment last = memory.asSlice(memory.byteSize() - 1);
    try {
      last.load();
      // The JVM reports the fault no later than at this native call.
      var _ = last.isLoaded();
      return false;
    } catch (InternalError fault) {
      return true;
    }
  }

  @Override
  public QueuePair createQueuePair(QueuePairSpec spec) {
    synchronized (world) {
      enter();
      device.requireWorking();
      Limits limits = device.limits();
      SimSharedQueue shared = sharedQueueOf(spec);
      requireWithin("sendDepth", spec.sendDepth(), 1, limits.maxQueueDepth());
      if (shared == null) {
        requireWithin("receiveDepth", spec.receiveDepth(), 1, limits.maxQueueDepth());
      }
      requireWithin("maxScatter", spec.maxScatter(), 1, limits.maxScatter());
      requireWithin("inlineBytes", spec.inlineBytes(), 0, Integer.MAX_VALUE);
      requireWithin("rnrRetries", spec.rnrRetries(), 0, QueuePairSpec.RETRY_FOR_EVER);
      if (spec.rnrDelay().isNegative() || !spec.answerTimeout().isPositive()) {
        throw invalid("rnrDelay cannot be negative, and answerTimeout must be positive");
      }
      if (process.queuePairs() >= limits.maxQueuePairs()) {
        throw new TransportException(
            Reason.NO_RESOURCES,
            "the device has all its " + limits.maxQueuePairs() + " queue pairs");
      }
      return new SimQueuePair(
          this, spec, own(spec.sendCompletions()), own(spec.receiveCompletions()), shared);
    }
  }

  private SimCompletionQueue own(CompletionQueue queue) {
    if (queue instanceof SimCompletionQueue own && own.device.equals(device)) {
      own.requireOpen();
      return own;
    }
    throw invalid("the completion queue belongs to another device");
  }

  private @Nullable SimSharedQueue sharedQueueOf(QueuePairSpec spec) {
    if (spec.sharedReceiveQueue() == null) {
      return null;
    }
    if (spec.sharedReceiveQueue() instanceof SimSharedQueue own
        && own.domain.device.equals(device)) {
      own.requireOpen();
      return own;
    }
    throw invalid("the shared receive queue belongs to another device");
  }

  @Override
  public SharedReceiveQueue createSharedReceiveQueue(int depth, int maxScatter) {
    synchronized (world) {
      enter();
      device.require(Capability.SHARED_RECEIVE_QUEUES);
      device.requireWorking();
      requireWithin("depth", depth, 1, device.limits().maxSharedQueueDepth());
      requireWithin("maxScatter", maxScatter, 1, device.limits().maxScatter());
      return new SimSharedQueue(this, depth, maxScatter);
    }
  }

  @Override
  public Window createWindow(Region region, long address, long length, Set<Access> access) {
    synchronized (world) {
      enter();
      device.require(Capability.MEMORY_WINDOWS);
      device.requireWorking();
      if (!(region instanceof SimRegion own) || !equals(own.domain)) {
        throw invalid("the region belongs to another domain");
      }
      own.requireOpen();
      Set<Access> rights = copyOf(access);
      if (process.temper().checksWindowsEarly() && !own.allowsWindow(address, length, rights)) {
        throw invalid("the window is empty, or its region lacks the range or the rights for it");
      }
      return new SimWindow(own, address, length, rights);
    }
  }

  private static Set<Access> copyOf(Set<Access> access) {
    Set<Access> copy = EnumSet.noneOf(Access.class);
    copy.addAll(access);
    return copy;
  }

  /** Returns the region that a scatter entry names, or null if the entry is not allowed. */
  @Nullable SimRegion local(int key, long address, long bytes, boolean write) {
    return process.keys.at(key) instanceof SimRegion region
            && region.localKey() == key
            && equals(region.domain)
            && region.covers(address, bytes)
            && (!write || region.access.contains(Access.LOCAL_WRITE))
        ? region
        : null;
  }

  /** Returns the region that a peer's request reaches, or null if it is not allowed. */
  @Nullable SimRegion remote(SimQueuePair via, int key, long address, long bytes, Access right) {
    KeyTable.Entry entry = process.keys.at(key);
    if (entry instanceof SimWindow window) {
      return window.remoteKey() == key && window.admits(via, address, bytes, right)
          ? window.region
          : null;
    }
    return entry instanceof SimRegion region
            && region.remoteKey() == key
            && equals(region.domain)
            && region.covers(address, bytes)
            && region.access.contains(right)
        ? region
        : null;
  }

  @Override
  void destroy() {
    requireUnused(queuePairs, "queue pair");
    requireUnused(sharedQueues, "shared receive queue");
    requireUnused(windows, "window");
    requireUnused(regions, "region");
    device.domains.remove(this);
  }
}
