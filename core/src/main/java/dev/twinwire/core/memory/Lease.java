package dev.twinwire.core.memory;

import dev.twinwire.core.cache.Registration;
import dev.twinwire.core.cache.RegistrationCache;
import dev.twinwire.core.cache.Scopes;
import dev.twinwire.core.cache.Use;
import dev.twinwire.core.inspect.Probe;
import dev.twinwire.core.pin.Pages;
import dev.twinwire.core.pin.Pin;
import dev.twinwire.spi.internal.Bytes;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/**
 * How the device reaches a payload. It chooses between the pool's registration, the cache's, one of
 * its own and a copy, and keeps the registration on loan and the latest run mapped.
 */
public final class Lease {
  /** From {@link #map}: these bytes have to be copied. */
  public static final long COPY = 0;

  /** From {@link #map}: ask again when the payload's outstanding work has completed. */
  public static final long WAIT = -1;

  private final Memory memory;
  private final Payload payload;

  /** The registration, which is the cache's if there is an entry and otherwise this lease's own. */
  private @Nullable Pin pin;

  private @Nullable Registration entry;

  /** Keeps the memory reachable, and tells whether its arena is still open. */
  private MemorySegment registered = MemorySegment.NULL;

  /** The payload position up to which the registration is meant to be used. */
  private long end;

  /** Set once a registration was refused; the rest is then copied, without asking again. */
  private boolean refused;

  /** Set if an earlier registration's arena was found closed when it was returned. */
  private boolean lost;

  /** Whether there is anything to release; a payload that is only copied leaves nothing. */
  private boolean used;

  private long address;
  private int localKey;
  private int remoteKey;

  Lease(Memory memory, Payload payload) {
    this.memory = memory;
    this.payload = payload;
  }

  /**
   * Finds the device's way to the bytes from a position up to a limit, and keeps its address and
   * keys. Returns how many bytes it reaches, or {@link #COPY} or {@link #WAIT}.
   */
  public long map(long position, long limit, Use use) {
    used = true;
    payload.seek(position);
    long offset = position + payload.shift;
    long wanted = Math.min(limit, payload.end) - position;
    boolean exactKey = use == Use.WRITE_TARGET && memory.settings.isolation();
    Pin way;
    if (payload.isInShortPart(memory.sizing.copyBytes())) {
      // Each would cost a work request of its own, and at the receiver a round trip.
      return COPY;
    } else if (payload.block != null && !exactKey) {
      way = payload.block.pinAt(offset);
    } else if (!mayRegister(use)) {
      return COPY;
    } else {
      if (pin == null || position >= end) {
        if (isInUse()) {
          return WAIT;
        }
        renew(position, wanted, use, exactKey);
      }
      way = pin;
      if (way == null) {
        return COPY;
      }
      wanted = Math.min(wanted, end - position);
    }
    long start = payload.segment.address() + offset;
    address = way.deviceAddress(start);
    localKey = way.localKey();
    remoteKey = way.remoteKey();
    if (way.end() - start < wanted) {
      memory.counters.hit(Probe.TRANSFER_SPANS_REGIONS);
    }
    return Math.min(wanted, way.end() - start);
  }

  public long address() {
    return address;
  }

  public int localKey() {
    return localKey;
  }

  public int remoteKey() {
    return remoteKey;
  }

  /** Returns up to where a receive is copied, given that its current part is. */
  public long copiedUntil() {
    return refused ? payload.length() : payload.startOfNext(memory.isDirectTarget);
  }

  /** Returns whether the device may still touch a user's memory through a registration on loan. */
  public boolean isInUse() {
    return pin != null && payload.isInFlight();
  }

  /** Returns whether all the memory that the device has touched stayed mapped meanwhile. */
  public boolean isIntact() {
    return !lost && registered.scope().isAlive();
  }

  /** Notes that the device could not reach the memory, and returns whether it is a user's. */
  public boolean onFault() {
    lost |= pin != null && payload.block == null;
    return lost;
  }

  void release() {
    if (!used) {
      return;
    }
    used = false;
    if (pin != null) {
      giveBack(pin);
    }
    end = 0;
    refused = false;
    lost = false;
    address = 0;
    localKey = 0;
    remoteKey = 0;
  }

  private boolean mayRegister(Use use) {
    return !refused
        && payload.segment.isNative()
        && payload.end - payload.start > memory.sizing.copyBytes()
        && (use == Use.SOURCE || payload.block != null || memory.settings.zeroCopyReceives())
        && payload.segment.scope().isAlive();
  }

  private void renew(long position, long wanted, Use use, boolean exactKey) {
    if (pin != null) {
      memory.counters.hit(Probe.TRANSFER_SPANS_REGIONS);
      giveBack(pin);
    }
    MemorySegment segment = payload.segment;
    RegistrationCache cache = memory.cache;
    Pages pages = memory.sizing.pages();
    boolean cached =
        !exactKey
            && cache.longestRange() > 0
            && (memory.settings.cacheRawMemory() || !Scopes.isRaw(segment));
    long longest =
        cached ? cache.longestRange() : Math.min(pages.regionBytes(), memory.budget.limit() / 2);
    long bytes = Math.min(wanted, longest);
    long offset = position + payload.shift;
    try {
      if (segment.isMapped() && endsPastItsFile(segment.asSlice(offset, bytes))) {
        pin = null; // A device might send its old pages, or fail the connection. The copy tells.
      } else if (cached) {
        entry = cache.acquire(segment, offset, bytes, use);
        pin = entry == null ? null : entry.pin();
      } else {
        pin =
            (exactKey ? memory.forPeers : memory.registrar)
                .pin(segment.asSlice(offset, bytes), use.access(), pages.worstCost(bytes));
      }
    } catch (IllegalStateException e) {
      // Another thread may have closed the arena just now; the copy will then report it.
      if (segment.scope().isAlive()) {
        throw e;
      }
    }
    if (pin == null) {
      memory.counters.hit(Probe.COPY_AFTER_REFUSED_REGISTRATION);
      refused = true;
    } else {
      registered = segment;
      end = position + bytes;
    }
  }

  private static boolean endsPastItsFile(MemorySegment mapped) {
    MemorySegment last = mapped.asSlice(mapped.byteSize() - 1);
    try {
      last.load();
      Bytes.surfaceFault(last);
      return false;
    } catch (InternalError fault) {
      return true;
    }
  }

  private void giveBack(Pin borrowed) {
    lost = !isIntact();
    if (entry != null) {
      memory.cache.release(entry);
    } else {
      memory.registrar.unpin(borrowed);
    }
    pin = null;
    entry = null;
    registered = MemorySegment.NULL;
  }
}
