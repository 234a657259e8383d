package dev.twinwire.core.onesided;

import dev.twinwire.Exposure;
import dev.twinwire.LimitException;
import dev.twinwire.Right;
import dev.twinwire.core.device.Nics;
import dev.twinwire.core.memory.Memory;
import dev.twinwire.core.operation.Door;
import dev.twinwire.core.operation.Requests;
import dev.twinwire.core.pin.Pin;
import dev.twinwire.core.pin.PinnedRange;
import dev.twinwire.core.pool.Block;
import dev.twinwire.core.transmit.Outbox;
import dev.twinwire.core.util.Chain;
import dev.twinwire.spi.Access;
import dev.twinwire.spi.Capability;
import dev.twinwire.spi.Mapping;
import dev.twinwire.spi.TransportException;
import dev.twinwire.spi.Window;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A worker's exposed memory. */
public final class Exposures {
  private final Requests requests;
  private final Door door;
  private final Memory pools;
  private final Nics nics;
  private final long incarnation;
  private final Chain<ExposedMemory> open = new Chain<>();

  public Exposures(Requests requests, Door door, Memory pools, Nics nics, long incarnation) {
    this.requests = requests;
    this.door = door;
    this.pools = pools;
    this.nics = nics;
    this.incarnation = incarnation;
  }

  /** Exposes memory to one connection, or with null to all. */
  public Exposure expose(MemorySegment memory, Set<Right> rights, @Nullable Outbox only) {
    door.checkOpen();
    if (rights.isEmpty() || !memory.isNative() || memory.byteSize() == 0) {
      throw new IllegalArgumentException(
          "exposing needs at least one right and native memory that is not empty");
    }
    if (rights.contains(Right.ATOMIC)) {
      nics.require(Capability.ATOMICS, "atomics");
      if (memory.address() % Long.BYTES != 0) {
        throw new IllegalArgumentException("atomics need memory that is aligned to 8 bytes");
      }
    }
    if (only != null) {
      nics.require(Capability.MEMORY_WINDOWS, "memory windows, which tie a key to one endpoint");
    }
    boolean written = rights.contains(Right.WRITE) || rights.contains(Right.ATOMIC);
    Block block = pools.check(memory, 0, memory.byteSize(), written);
    // The user's view of pool memory may die first, and the device must not notice.
    MemorySegment lasting =
        block == null
            ? memory
            : block
                .memory()
                .asSlice(memory.address() - block.memory().address(), memory.byteSize());
    Set<Access> remote = accessFor(rights);
    Set<Access> access = only == null ? EnumSet.copyOf(remote) : EnumSet.of(Access.BIND_WINDOW);
    if (written) {
      access.add(Access.LOCAL_WRITE);
    }
    if (nics.relay != null && rights.contains(Right.ATOMIC)) {
      nics.relay.prepare();
    }
    PinnedRange pins = pin(lasting, access);
    Mapping copy = null;
    List<Window> windows;
    try {
      // Linux pins a window's region for writing. A key without a window would work from every
      // connection.
      if (pins == null
          && only != null
          && pools.forPeers.foundUnpinnable()
          && memory.isMapped()
          && !written) {
        copy = copyOf(memory);
        pins = pin(copy.segment().asSlice(0, memory.byteSize()), access);
      }
      if (pins == null) {
        throw pools.forPeers.refusal("an exposure", memory.byteSize());
      }
      windows = only == null ? List.of() : createWindows(pins, remote);
    } catch (RuntimeException e) {
      if (copy != null) {
        copy.close();
      }
      throw e;
    }
    Descriptor descriptor = describe(rights, only, memory.byteSize(), pins.pins(), windows);
    ExposedMemory exposure =
        new ExposedMemory(requests, door, lasting, block, copy, pins, windows, descriptor);
    open.add(exposure.link);
    if (only != null) {
      exposure.bindTo(only, nics.keys);
    }
    return exposure;
  }

  /** Revokes those whose arena was closed under them, to limit the damage. */
  public void sweep() {
    for (var link = open.firstLink(); link != null; ) {
      ExposedMemory exposure = link.owner();
      link = link.next();
      if (!exposure.isMapped()) {
        exposure.close();
      }
    }
  }

  public void revokeAll() {
    open.toList().forEach(ExposedMemory::close);
  }

  private @Nullable PinnedRange pin(MemorySegment memory, Set<Access> access) {
    return PinnedRange.of(pools.forPeers, nics.sizing.pages(), memory, false, access);
  }

  /** Whoever can write the mapping would expect peers to see that, so it is not copied unasked. */
  private Mapping copyOf(MemorySegment file) {
    if (!file.isReadOnly()) {
      throw new LimitException(
          "the device cannot tie a writable mapped file to one endpoint; use worker.expose, or pass asReadOnly() to expose a copy");
    }
    return pools.copyOf(file);
  }

  private List<Window> createWindows(PinnedRange pins, Set<Access> remote) {
    List<Window> windows = new ArrayList<>();
    try {
      for (Pin pin : pins.pins()) {
        windows.add(
            nics.keys.createWindow(pin.region(), pin.address(), pin.end() - pin.start(), remote));
      }
      return windows;
    } catch (TransportException e) {
      windows.forEach(Window::close);
      pins.unpin();
      throw new LimitException(
          "the device has no room for a memory window: "
              + e.getMessage()
              + "; revoke some exposures");
    }
  }

  private Descriptor describe(
      Set<Right> rights, @Nullable Outbox only, long length, List<Pin> pins, List<Window> windows) {
    int[] keys =
        only == null
            ? pins.stream().mapToInt(Pin::remoteKey).toArray()
            : windows.stream().mapToInt(Window::remoteKey).toArray();
    return new Descriptor(
        rights,
        incarnation,
        only == null ? Descriptor.ANY_CONNECTION : only.connection.serial,
        length,
        nics.sizing.pages().regionBytes(),
        pins.stream().mapToLong(Pin::address).toArray(),
        keys);
  }

  private static Set<Access> accessFor(Set<Right> rights) {
    Set<Access> access = EnumSet.noneOf(Access.class);
    for (Right right : rights) {
      access.add(
          switch (right) {
            case READ -> Access.REMOTE_READ;
            case WRITE -> Access.REMOTE_WRITE;
            case ATOMIC -> Access.REMOTE_ATOMIC;
          });
    }
    return access;
  }
}
