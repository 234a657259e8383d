package dev.twinwire.core.engine;

import dev.twinwire.Settings;
import dev.twinwire.core.cache.RegistrationCache;
import dev.twinwire.core.cache.Scopes;
import dev.twinwire.core.cache.Use;
import dev.twinwire.core.inspect.Probe;
import dev.twinwire.core.pin.DomainRegistrar;
import dev.twinwire.core.pin.Pages;
import dev.twinwire.core.pin.Pin;
import dev.twinwire.core.pin.PinBudget;
import dev.twinwire.core.pin.Registrar;
import dev.twinwire.core.pool.Block;
import dev.twinwire.core.pool.BufferPool;
import dev.twinwire.core.stats.Counter;
import dev.twinwire.core.stats.Counters;
import dev.twinwire.spi.Host;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** A worker's pools and cache, and the choice between them and a copy for each kind of memory. */
final class Memory {
  /** From {@link #map}: these bytes have to be copied. */
  static final long COPY = 0;

  /** From {@link #map}: ask again when the request's outstanding work has completed. */
  static final long WAIT = -1;

  final Registrar registrar;

  /** Packet and bounce buffers. No peer has a key to them. */
  final BufferPool wire;

  final BufferPool buffers;
  final RegistrationCache cache;

  private final Settings settings;
  private final Sizing sizing;
  private final PinBudget budget;
  private final Counters counters;
  private final Predicate<Payload.Part> isDirectTarget;
  private long shortagesSeen;

  Memory(Host host, Nic nic, Settings settings, PinBudget budget, Counters counters) {
    this.settings = settings;
    this.sizing = nic.sizing();
    this.budget = budget;
    this.counters = counters;
    Pages pages = sizing.pages();
    registrar = new DomainRegistrar(nic.domain(), budget, counters, this::reclaimOne);
    wire =
        new BufferPool(host, registrar, pages, Use.READ_TARGET.access(), budget.limit(), counters);
    Use pooled = settings.isolation() ? Use.READ_TARGET : Use.WRITE_TARGET;
    buffers = new BufferPool(host, registrar, pages, pooled.access(), budget.limit(), counters);
    long cacheBytes = Math.min(settings.cacheBytes(), budget.limit() / 2);
    cache = new RegistrationCache(registrar, pages, cacheBytes, settings.cacheEntries(), counters);
    isDirectTarget =
        part ->
            part.length() > sizing.copyBytes()
                && (part.block() != null
                    || (settings.zeroCopyReceives() && part.segment().isNative()));
  }

  /** Checks a user's range, and returns its block if it is pool memory. */
  @Nullable Block check(MemorySegment memory, long offset, long length, boolean written) {
    Objects.checkFromIndexSize(offset, length, memory.byteSize());
    if (written && memory.isReadOnly()) {
      throw new IllegalArgumentException(
          "this operation writes its memory; pass a segment that is not read-only");
    }
    if (!memory.scope().isAlive()) {
      throw new IllegalStateException(
          "this memory's arena is closed; close it after its last request has ended");
    }
    if (!memory.isAccessibleBy(Thread.currentThread())) {
      throw new WrongThreadException(
          "this memory is confined to another thread; use a shared arena");
    }
    return length > 0 && memory.isNative() ? buffers.find(memory.address() + offset, length) : null;
  }

  /** Checks a user's list, and returns its parts that are not empty. */
  List<Payload.Part> check(List<MemorySegment> segments, boolean written) {
    List<Payload.Part> parts = new ArrayList<>(segments.size());
    for (MemorySegment segment : segments) {
      long length = segment.byteSize();
      Block block = check(segment, 0, length, written);
      if (block != null) {
        parts.add(
            new Payload.Part(
                block.memory(), segment.address() - block.memory().address(), length, block));
      } else if (length > 0) {
        parts.add(new Payload.Part(segment, 0, length, null));
      }
    }
    return parts;
  }

  /** Copies out of a payload; false if its memory is gone. */
  boolean copyOut(Payload from, long position, MemorySegment to, long offset, long bytes) {
    counters.add(Counter.BYTES_COPIED, bytes);
    return from.copy(position, to, offset, bytes, true);
  }

  /** Copies into a payload; false if its memory is gone. */
  boolean copyIn(MemorySegment from, long offset, Payload to, long position, long bytes) {
    counters.add(Counter.BYTES_COPIED, bytes);
    return to.copy(position, from, offset, bytes, false);
  }

  /**
   * Finds the device's way to a request's bytes from a position up to a limit, and leaves it in the
   * lease. Returns how many bytes it reaches, or {@link #COPY} or {@link #WAIT}.
   */
  long map(Request request, long position, long limit, Use use) {
    Payload payload = request.payload;
    Lease lease = payload.lease;
    payload.seek(position);
    long offset = position + payload.shift;
    long wanted = Math.min(limit, payload.end) - position;
    boolean exactKey = use == Use.WRITE_TARGET && settings.isolation();
    Pin pin;
    if (payload.block != null && !exactKey) {
      pin = payload.block.pinAt(offset);
    } else if (!mayRegister(payload, use)) {
      return COPY;
    } else {
      if (lease.pin == null || position >= lease.end) {
        if (lease.pin != null && request.outstanding > 0) {
          return WAIT;
        }
        renew(payload, position, wanted, use, exactKey);
      }
      pin = lease.pin;
      if (pin == null) {
        return COPY;
      }
      wanted = Math.min(wanted, lease.end - position);
    }
    long address = payload.segment.address() + offset;
    lease.address = pin.deviceAddress(address);
    lease.localKey = pin.localKey();
    lease.remoteKey = pin.remoteKey();
    if (pin.end() - address < wanted) {
      counters.hit(Probe.TRANSFER_SPANS_REGIONS);
    }
    return Math.min(wanted, pin.end() - address);
  }

  /** Returns up to where a receive is copied, given that its current part is. */
  long copiedUntil(Payload payload) {
    return payload.lease.refused ? payload.length : payload.startOfNext(isDirectTarget);
  }

  /** Takes back everything that a payload has. The device must be done with it. */
  void release(Payload payload) {
    Lease lease = payload.lease;
    if (lease.pin != null) {
      giveBack(lease, lease.pin);
    }
    lease.refused = false;
    lease.lost = false;
    payload.clear();
  }

  /** Gives up one idle registration, if there is one. */
  boolean reclaimOne() {
    return cache.evictOne() || buffers.releaseIdleSlab() || wire.releaseIdleSlab();
  }

  /** Lets go of what has been idle for a while, and of all that is idle if the budget ran short. */
  void tidy() {
    cache.sweep();
    buffers.trim();
    wire.trim();
    if (shortagesSeen != budget.shortages()) {
      shortagesSeen = budget.shortages();
      reclaimAll();
    }
  }

  void reclaimAll() {
    boolean more = true;
    while (more) {
      more = reclaimOne();
    }
  }

  private boolean mayRegister(Payload payload, Use use) {
    return !payload.lease.refused
        && payload.segment.isNative()
        && payload.end - payload.start > sizing.copyBytes()
        && (use == Use.SOURCE || payload.block != null || settings.zeroCopyReceives())
        && payload.segment.scope().isAlive();
  }

  private void renew(Payload payload, long position, long wanted, Use use, boolean exactKey) {
    Lease lease = payload.lease;
    if (lease.pin != null) {
      counters.hit(Probe.TRANSFER_SPANS_REGIONS);
      giveBack(lease, lease.pin);
    }
    MemorySegment memory = payload.segment;
    boolean cached =
        !exactKey
            && cache.longestRange() > 0
            && (settings.cacheRawMemory() || !Scopes.isRaw(memory));
    long longest =
        cached ? cache.longestRange() : Math.min(sizing.pages().regionBytes(), budget.limit() / 2);
    long bytes = Math.min(wanted, longest);
    long offset = position + payload.shift;
    try {
      if (cached) {
        lease.entry = cache.acquire(memory, offset, bytes, use);
        lease.pin = lease.entry == null ? null : lease.entry.pin();
      } else {
        lease.pin =
            registrar.pin(
                memory.asSlice(offset, bytes), use.access(), sizing.pages().worstCost(bytes));
      }
    } catch (IllegalStateException e) {
      // Another thread may have closed the arena just now; the copy will then report it.
      if (memory.scope().isAlive()) {
        throw e;
      }
    }
    if (lease.pin == null) {
      counters.hit(Probe.COPY_AFTER_REFUSED_REGISTRATION);
      lease.refused = true;
    } else {
      lease.memory = memory;
      lease.end = position + bytes;
    }
  }

  private void giveBack(Lease lease, Pin pin) {
    lease.lost = !lease.isIntact();
    if (lease.entry != null) {
      cache.release(lease.entry);
    } else {
      registrar.unpin(pin);
    }
    lease.pin = null;
    lease.entry = null;
    lease.memory = MemorySegment.NULL;
  }
}
