package dev.twinwire.tcp;

import dev.twinwire.spi.Access;
import dev.twinwire.spi.QueuePair;
import dev.twinwire.spi.QueuePairSpec;
import dev.twinwire.spi.Region;
import dev.twinwire.spi.SharedReceiveQueue;
import dev.twinwire.spi.TransportException;
import dev.twinwire.spi.Window;
import dev.twinwire.spi.internal.AtomicUnit;
import dev.twinwire.spi.internal.Mirror;
import java.lang.foreign.MemorySegment;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A table of keys, and the objects that may use it. */
final class TcpDomain implements Mirror {
  private static final long PAGE_BYTES = 4096;

  private final TcpDevice device;
  private final KeyTable keys;
  private final @Nullable AtomicUnit atomics;
  private final Dependents dependents = new Dependents();

  /** Regions get made-up addresses that never repeat, so that peers learn no real ones. */
  private long nextAddress = 1L << 32;

  private boolean closed;

  TcpDomain(TcpDevice device, KeyTable keys, @Nullable AtomicUnit atomics) {
    this.atomics = atomics;
    this.device = device;
    this.keys = keys;
  }

  @Override
  public Region register(MemorySegment memory, Set<Access> access) {
    Checks.open(closed, this);
    checkRegistration(memory, access);
    long address = nextAddress + memory.address() % PAGE_BYTES;
    nextAddress += (memory.byteSize() / PAGE_BYTES + 3) * PAGE_BYTES;
    int key = keys.draw();
    return dependents.add(new TcpRegion(this, memory, address, key, key, access));
  }

  @Override
  public Region adopt(Region original, MemorySegment memory, Set<Access> access) {
    Checks.open(closed, this);
    checkRegistration(memory, access);
    return dependents.add(
        new TcpRegion(
            this, memory, original.address(), original.localKey(), original.remoteKey(), access));
  }

  @Override
  public Window adopt(
      Window original, Region adopted, long address, long length, Set<Access> access) {
    return newWindow(adopted, address, length, original.remoteKey(), access);
  }

  private static void checkRegistration(MemorySegment memory, Set<Access> access) {
    if (!memory.scope().isAlive()) {
      throw new TransportException(
          TransportException.Reason.BAD_MEMORY, "the memory's arena is closed");
    }
    if (!memory.isNative() || memory.byteSize() == 0) {
      throw Checks.invalid("a region needs at least one byte of native memory");
    }
    if (letsPeersWrite(access) && !access.contains(Access.LOCAL_WRITE)) {
      throw Checks.invalid("REMOTE_WRITE and REMOTE_ATOMIC need LOCAL_WRITE");
    }
    if (memory.byteSize() > TcpDevice.LIMITS.maxRegionBytes()) {
      throw new TransportException(
          TransportException.Reason.NO_RESOURCES,
          "a region holds at most 1 GiB, not "
              + memory.byteSize()
              + " bytes; register it in parts");
    }
    if (memory.isReadOnly() && access.contains(Access.LOCAL_WRITE)) {
      throw new TransportException(
          TransportException.Reason.BAD_MEMORY,
          "read-only memory cannot be registered with LOCAL_WRITE");
    }
  }

  static boolean letsPeersWrite(Set<Access> access) {
    return access.contains(Access.REMOTE_WRITE) || access.contains(Access.REMOTE_ATOMIC);
  }

  @Override
  public QueuePair createQueuePair(QueuePairSpec spec) {
    Checks.open(closed, this);
    return dependents.add(new TcpQueuePair(this, spec));
  }

  @Override
  public SharedReceiveQueue createSharedReceiveQueue(int depth, int maxScatter) {
    Checks.open(closed, this);
    Checks.range("a shared queue's depth", depth, 1, TcpDevice.LIMITS.maxSharedQueueDepth());
    Checks.range("maxScatter", maxScatter, 0, TcpDevice.LIMITS.maxScatter());
    return dependents.add(new TcpSharedReceiveQueue(this, new Receives(this, depth, maxScatter)));
  }

  @Override
  public Window createWindow(Region region, long address, long length, Set<Access> access) {
    return newWindow(region, address, length, keys.draw(), access);
  }

  private Window newWindow(Region region, long address, long length, int key, Set<Access> access) {
    Checks.open(closed, this);
    if (!(region instanceof TcpRegion own) || own.domain() != this) {
      throw Checks.invalid("the region belongs to another domain");
    }
    Checks.open(own.isClosed(), own);
    return dependents.add(new TcpWindow(own, address, length, key, access));
  }

  @Override
  public void close() {
    if (!closed) {
      dependents.requireNone(this);
      closed = true;
      device.dependents().remove(this);
    }
  }

  TcpDevice device() {
    return device;
  }

  /** Returns what carries out atomics in place of the CPU, if anything. */
  @Nullable AtomicUnit atomics() {
    return atomics;
  }

  /** Notes that a key with these rights has come or gone. */
  void onKeyChanged(Set<Access> access) {
    if (atomics != null && access.contains(Access.REMOTE_ATOMIC)) {
      atomics.onKeysChanged();
    }
  }

  KeyTable keys() {
    return keys;
  }

  Dependents dependents() {
    return dependents;
  }

  @Override
  public String toString() {
    return "a protection domain";
  }
}
