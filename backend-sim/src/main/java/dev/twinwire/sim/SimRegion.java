package dev.twinwire.sim;

import dev.twinwire.spi.Access;
import dev.twinwire.spi.Region;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.MemorySegment.Scope;
import java.lang.foreign.ValueLayout;
import java.lang.ref.Reference;
import java.lang.ref.WeakReference;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Registered memory, and the only place where the simulated device touches memory.
 *
 * <p>A region has a virtual address, which is reused as soon as it is free. Each region counts its
 * own virtual pages against the pin limit, even if it overlaps another. If the simulator did not
 * allocate the memory, the virtual address keeps only the real one's offset within 8 bytes.
 */
final class SimRegion extends Resource implements Region, KeyTable.Entry {
  /** What a device reads from memory that has gone back to the real allocator. */
  private static final byte POISON = (byte) 0xDD;

  final SimDomain domain;
  final Set<Access> access;
  int boundWindows;

  private final @Nullable Pages pages;
  private final long generation;
  private final long address;
  private final long pinnedBytes;
  private final int key;
  private final boolean relocated;
  private final boolean mapped;

  /** Reaches the memory from any thread, and keeps nothing alive. */
  private final MemorySegment raw;

  /** Gives the scope even while suspended, or null once it has been collected. */
  private final Supplier<@Nullable Scope> lastScope;

  /** Null while suspended. */
  private @Nullable Scope scope;

  /** The memory under the checks of its scope, where they can be had. */
  private MemorySegment checked;

  private boolean reported;

  /** With {@code relocated}, it gets an address that no other region has had or will have. */
  SimRegion(
      SimDomain domain,
      MemorySegment memory,
      @Nullable Pages pages,
      Set<Access> access,
      boolean relocated) {
    super(domain.process, "region");
    this.domain = domain;
    this.pages = pages;
    this.access = access;
    long offset = pages == null ? memory.address() & 7 : memory.address() - pages.realAddress;
    AddressSpace space = process.memory;
    pinnedBytes = space.roundUp(offset % space.pageBytes + memory.byteSize());
    this.relocated = relocated;
    mapped = memory.isMapped();

    process.keys.requireRoom();
    process.pin(pinnedBytes);
    if (relocated) {
      address = space.reserveUnused(pinnedBytes) + offset % space.pageBytes;
    } else {
      address = (pages == null ? space.reserve(pinnedBytes) : pages.virtualAddress) + offset;
    }
    generation = pages == null ? 0 : pages.generation;
    if (pages != null) {

      pages.pins++;
      pages.holds++;
    }
    raw = NativeHeap.view(memory.address(), memory.byteSize());
    checked = memory;
    scope = memory.scope();
    Scope own = scope;
    lastScope = world.settings.realGarbageCollection() ? new WeakReference<>(own)::get : () -> own;
    key = process.keys.add(this);
    domain.regions++;
    process.node.trace(TraceEvent.Kind.REGISTER, key, address, raw.byteSize(), "");
  }

  @Override
  public long address() {
    return address;
  }

  @Override
  public long length() {
    return raw.byteSize();
  }

  @Override
  public int localKey() {
    return key;
  }

  @Override
  public int remoteKey() {
    return process.temper().hasDistinctRemoteKeys() ? key | KeyTable.REMOTE_BIT : key;
  }

  @Override
  public void suspend() {
    synchronized (world) {
      enter();
      letGo();
    }
  }

  @Override
  public boolean resume() {
    synchronized (world) {
      enter();
      if (scope != null) {
        return true;
      }
      Scope survivor = lastScope.get();
      if (survivor == null || isStale(survivor)) {
        // A NIC is not told of a free. Refusing here would hide a stale hit that it carries out.
        return survivor != null || pages != null;
      }
      scope = survivor;
      checked = rescope(survivor);
      if (pages != null) {
        pages.holds++;
      }
      return true;
    }
  }

  private MemorySegment rescope(Scope survivor) {
    try {
      return NativeHeap.view(raw.address(), raw.byteSize(), survivor);
    } catch (WrongThreadException | IllegalStateException e) {
      return raw; // Confined to another thread, or just closed: each access asks the scope.
    }
  }

  private void letGo() {
    if (scope != null && pages != null && pages.generation == generation) {
      pages.holds--;
    }
    scope = null;
    checked = raw;
  }

  @Override
  void destroy() {
    requireUnused(boundWindows, "window");
    letGo();
    process.keys.remove(key);
    process.unpin(pinnedBytes);
    if (pages != null) {
      process.memory.unpin(pages);
    } else if (!relocated) {
      process.memory.unreserve(address & -process.memory.pageBytes, pinnedBytes);
    }
    domain.regions--;
    for (Requester requester : List.copyOf(process.fabric.dormant)) {
      requester.onKeyRevoked(domain);
    }
    process.node.trace(TraceEvent.Kind.DEREGISTER, key, address, raw.byteSize(), "");
  }

  boolean allowsWindow(long start, long bytes, Set<Access> rights) {
    boolean writes = rights.contains(Access.REMOTE_WRITE) || rights.contains(Access.REMOTE_ATOMIC);
    return access.contains(Access.BIND_WINDOW)
        && (!writes || access.contains(Access.LOCAL_WRITE))
        && bytes > 0
        && covers(start, bytes);
  }

  boolean covers(long start, long bytes) {
    return covers(address, length(), start, bytes);
  }

  static boolean covers(long base, long length, long start, long bytes) {
    long offset = start - base;
    return offset >= 0 && bytes >= 0 && bytes <= length && offset <= length - bytes;
  }

  /** Moves bytes between a packet and the memory, which the caller has checked it may reach. */
  void dma(long start, byte[] packet, int at, int bytes, boolean write) {
    long offset = start - address;
    TraceEvent.Kind kind = write ? TraceEvent.Kind.DMA_WRITE : TraceEvent.Kind.DMA_READ;
    process.node.trace(kind, key, start, bytes, "");
    process.fabric.observe(process.node, checked, offset, bytes, write);
    Scope current = scope != null ? scope : lastScope.get();
    boolean stale = current == null || isStale(current);
    if (stale || scope == null) {
      report(stale, start, bytes, write);
    }
    try {
      move(stale, offset, packet, at, bytes, write);
    } finally {
      Reference.reachabilityFence(current);
    }
  }

  private void move(boolean stale, long offset, byte[] packet, int at, int bytes, boolean write) {
    if (pages != null && pages.state != Pages.State.FREED) {
      copy(raw, offset, packet, at, bytes, write); // Pinned, so the pages exist even if stale.
    } else if (stale || !copyForeign(offset, packet, at, bytes, write)) {
      report(true, address + offset, bytes, write);
      if (!write) {
        Arrays.fill(packet, at, at + bytes, POISON);
      }
    }
  }

  /** Prefers the checked view, which is safe even against a close by a thread outside the turn. */
  private boolean copyForeign(long offset, byte[] packet, int at, int bytes, boolean write) {
    try {
      MemorySegment memory = checked.isAccessibleBy(Thread.currentThread()) ? checked : raw;
      copy(memory, offset, packet, at, bytes, write);
      // Compiled code reports a fault in a mapped file no later than at this native call.
      var _ = mapped && Thread.holdsLock(this);
      return true;
    } catch (IllegalStateException | InternalError arenaClosedOrFileTruncated) {
      return false;
    }
  }

  private static void copy(
      MemorySegment memory, long offset, byte[] packet, int at, int bytes, boolean write) {
    if (write) {
      MemorySegment.copy(packet, at, memory, ValueLayout.JAVA_BYTE, offset, bytes);
    } else {
      MemorySegment.copy(memory, ValueLayout.JAVA_BYTE, offset, packet, at, bytes);
    }
  }

  private boolean isStale(Scope current) {
    return !current.isAlive() || (pages != null && pages.generation != generation);
  }

  private void report(boolean stale, long start, int bytes, boolean write) {
    if (!reported) {
      reported = true;
      world.tracer.violation(
          process.node.index(),
          stale ? Violation.Kind.STALE_DMA : Violation.Kind.SUSPENDED_DMA,
          key,
          String.format(
              Locale.ROOT,
              "the device of %s %s %d bytes at 0x%x through region %d, %s",
              process.node,
              write ? "wrote" : "read",
              bytes,
              start,
              key,
              stale ? "whose memory had been freed" : "which is suspended"));
    }
  }
}
