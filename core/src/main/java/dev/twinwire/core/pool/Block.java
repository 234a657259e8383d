package dev.twinwire.core.pool;

import dev.twinwire.core.pin.Pin;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/** One allocation's place in a slab. The object is reused with the place. */
public final class Block {
  final Slab slab;
  private final long offset;
  private final Pin firstPin;
  private @Nullable MemorySegment view;
  long length;
  boolean owned;
  int holds;

  /** Whether its owner may keep it when the pool closes. */
  boolean lasting;

  Block(Slab slab, long offset) {
    this.slab = slab;
    this.offset = offset;
    this.firstPin = slab.pins.at(offset);
  }

  /** Returns the whole slab's memory, which outlives every user's view of this block. */
  public MemorySegment memory() {
    return slab.memory;
  }

  /** Returns where the block starts in {@link #memory}. */
  public long offset() {
    return offset;
  }

  /** Returns the size that was asked for. */
  public long length() {
    return length;
  }

  /** Returns exactly the bytes that were asked for. */
  public MemorySegment segment() {
    if (view == null || view.byteSize() != length) {
      view = slab.memory.asSlice(offset, length);
    }
    return view;
  }

  /** Returns the registration of the byte at this offset in {@link #memory}. */
  public Pin pinAt(long slabOffset) {
    return slab.pins.at(slabOffset);
  }

  /** Returns the device's address of the first byte. */
  public long address() {
    return firstPin.deviceAddress(slab.start + offset);
  }

  /** Returns the local key of the first byte. */
  public int localKey() {
    return firstPin.localKey();
  }

  /** Keeps the block from being reused until {@link #release}, even if it is freed. */
  public void hold() {
    holds++;
  }

  public void release() {
    if (--holds == 0 && !owned) {
      slab.pool.recycle(this);
    }
  }

  /** Leaves its slab mapped when that is destroyed. */
  public void keepMapped() {
    slab.keptMapped = true;
  }

  /** Makes it no leak, and keeps its memory mapped until {@link #letMappingGo}. */
  public void outlivePool() {
    lasting = true;
    slab.retainMapping();
  }

  /** Any thread. */
  public void letMappingGo() {
    slab.releaseMapping();
  }

  /** Ends the ownership. */
  public void free() {
    slab.pool.free(this);
  }
}
