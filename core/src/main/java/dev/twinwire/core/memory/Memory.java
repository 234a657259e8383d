package dev.twinwire.core.memory;

import dev.twinwire.LimitException;
import dev.twinwire.Settings;
import dev.twinwire.core.cache.RegistrationCache;
import dev.twinwire.core.cache.Use;
import dev.twinwire.core.device.Nics;
import dev.twinwire.core.device.Sizing;
import dev.twinwire.core.pin.DomainRegistrar;
import dev.twinwire.core.pin.Pages;
import dev.twinwire.core.pin.PinBudget;
import dev.twinwire.core.pin.Registrar;
import dev.twinwire.core.pool.Block;
import dev.twinwire.core.pool.BufferPool;
import dev.twinwire.core.stats.Counters;
import dev.twinwire.spi.Host;
import dev.twinwire.spi.Mapping;
import dev.twinwire.spi.TransportException;
import dev.twinwire.spi.internal.Bytes;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** A worker's pools and cache, and the checks of a user's memory. */
public final class Memory {
  public final Registrar registrar;

  /** Registers what only peers will name, so that its key is useless once it is revoked. */
  public final DomainRegistrar forPeers;

  /** Packet and bounce buffers. No peer has a key to them. */
  public final BufferPool wire;

  public final BufferPool buffers;
  public final RegistrationCache cache;

  final Host host;
  final Settings settings;
  final Sizing sizing;
  final PinBudget budget;
  final Counters counters;
  final Predicate<Payload.Part> isDirectTarget;
  private long shortagesSeen;

  public Memory(Host host, Nics nics, Settings settings, PinBudget budget, Counters counters) {
    this.host = host;
    this.settings = settings;
    this.sizing = nics.sizing;
    this.budget = budget;
    this.counters = counters;
    Pages pages = sizing.pages();
    registrar = new DomainRegistrar(nics.keys::register, budget, counters, this::reclaimOne);
    forPeers = new DomainRegistrar(nics.keys::registerForPeers, budget, counters, this::reclaimOne);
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

  /**
   * Checks a user's range, and returns its block if it is pool memory.
   *
   * <p>Memory that is copied within the call is looked up in the pool too, because that is how a
   * send from a freed buffer is caught.
   */
  public @Nullable Block check(MemorySegment memory, long offset, long length, boolean written) {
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
  public List<Payload.Part> check(List<MemorySegment> segments, boolean written) {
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

  /**
   * Copies a mapped file into pages of its own.
   *
   * @throws LimitException if there are none, or they could never be pinned
   * @throws IllegalStateException if the file has been cut short
   */
  public Mapping copyOf(MemorySegment file) {
    if (file.byteSize() > budget.limit()) {
      throw new LimitException(
          "cannot pin a copy of a file of %d bytes: the limit is %d bytes; expose a part of it, or raise ulimit -l and Settings.pinLimitBytes"
              .formatted(file.byteSize(), budget.limit()));
    }
    Mapping copy;
    try {
      copy = host.map(file.byteSize());
    } catch (TransportException e) {
      throw new LimitException("no memory for a copy of the file: " + e.getMessage());
    }
    try {
      Bytes.copy(file, 0, copy.segment(), 0, file.byteSize());
      Bytes.surfaceFault(file);
      return copy;
    } catch (IllegalStateException | InternalError e) {
      copy.close();
      throw new IllegalStateException("this memory's arena was closed, or its file cut short", e);
    }
  }

  /** Gives up one idle registration, if there is one. */
  public boolean reclaimOne() {
    return cache.evictOne() || buffers.releaseIdleSlab() || wire.releaseIdleSlab();
  }

  /** Lets go of what has been idle for a while, and of all that is idle if the budget ran short. */
  public void tidy() {
    cache.sweep();
    buffers.trim();
    wire.trim();
    if (shortagesSeen != budget.shortages()) {
      shortagesSeen = budget.shortages();
      reclaimAll();
    }
  }

  public void reclaimAll() {
    boolean more = true;
    while (more) {
      more = reclaimOne();
    }
  }
}
