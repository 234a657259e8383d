package dev.twinwire.core.memory;

import dev.twinwire.core.pool.Block;
import dev.twinwire.core.stats.Counter;
import dev.twinwire.core.stats.Counters;
import dev.twinwire.spi.internal.Bytes;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** A request's memory: one range or several, read or written from front to back. */
public final class Payload {
  public static final MemorySegment EMPTY = MemorySegment.ofArray(new byte[0]);

  /** One range. Pool memory is named by its slab, which outlives the user's view. */
  public record Part(MemorySegment segment, long offset, long length, @Nullable Block block) {}

  public final Lease lease;

  /** The current part: positions from start to end lie in the segment, at position + shift. */
  MemorySegment segment = MemorySegment.NULL;

  long start;
  long end;
  long shift;
  @Nullable Block block;

  private final Counters counters;
  private long length;
  private @Nullable List<Part> parts;
  private int current;

  /** How many work requests may touch it. */
  private int outstanding;

  public Payload(Memory memory) {
    lease = new Lease(memory, this);
    counters = memory.counters;
  }

  public long length() {
    return length;
  }

  public void lendToDevice() {
    outstanding++;
  }

  public void takeBackFromDevice() {
    outstanding--;
  }

  public boolean isInFlight() {
    return outstanding > 0;
  }

  @SuppressWarnings({
    "ReferenceEquality",
    "MemorySegmentReferenceEquality"
  }) // Skips a store; see Request.
  public void set(MemorySegment memory, long offset, long bytes, @Nullable Block owner) {
    length = bytes;
    end = bytes;
    if (owner == null) {
      segment = memory;
      shift = offset;
    } else {
      owner.hold();
      block = owner;
      if (segment != owner.memory()) {
        segment = owner.memory();
      }
      shift = memory.address() + offset - segment.address();
    }
  }

  /** Takes parts that are not empty. */
  public void set(List<Part> all) {
    parts = all;
    current = -1;
    for (Part part : all) {
      length += part.length;
      if (part.block != null) {
        part.block.hold();
      }
    }
  }

  /** Takes the memory of another payload, which has not been read or written. */
  public void setLike(Payload other) {
    if (other.parts != null) {
      set(other.parts);
    } else {
      set(other.segment, other.shift, other.length, other.block);
    }
  }

  /** Takes a range of such a payload. */
  public void setLike(Payload other, long from, long bytes) {
    if (other.parts == null) {
      set(other.segment, other.shift + from, bytes, other.block);
      return;
    }
    List<Part> range = new ArrayList<>();
    for (long at = from; at < from + bytes; ) {
      other.seek(at);
      long run = Math.min(from + bytes, other.end) - at;
      range.add(new Part(other.segment, at + other.shift, run, other.block));
      at += run;
    }
    set(range);
  }

  /** Makes the part around a position the current one. */
  void seek(long position) {
    if (position < start) {
      // A refused post takes back a copy, which may have run on into later parts.
      current = -1;
      end = 0;
    }
    while (position >= end) {
      Part part = Objects.requireNonNull(parts).get(++current);
      segment = part.segment;
      block = part.block;
      start = end;
      end += part.length;
      shift = part.offset - start;
    }
  }

  /**
   * Returns where the first part after the current one starts that passes a test, or else the
   * length.
   */
  long startOfNext(Predicate<Part> test) {
    long position = end;
    for (int i = current + 1; parts != null && i < parts.size() && !test.test(parts.get(i)); i++) {
      position += parts.get(i).length;
    }
    return position;
  }

  /** Returns whether the current part is one of several, and no longer than this. */
  boolean isInShortPart(long bytes) {
    return parts != null && parts.size() > 1 && end - start <= bytes;
  }

  /** Copies out of it; false if its memory is gone. */
  public boolean copyOut(long position, MemorySegment to, long offset, long bytes) {
    return copy(position, to, offset, bytes, true);
  }

  /** Copies into it; false if its memory is gone. */
  public boolean copyIn(MemorySegment from, long offset, long position, long bytes) {
    return copy(position, from, offset, bytes, false);
  }

  private boolean copy(
      long position, MemorySegment other, long otherOffset, long bytes, boolean outwards) {
    counters.add(Counter.BYTES_COPIED, bytes);
    try {
      if (parts == null && bytes > 0) {
        move(position, other, otherOffset, bytes, outwards);
        return true;
      }
      for (long left = bytes; left > 0; ) {
        long at = position + bytes - left;
        seek(at);
        long run = Math.min(left, end - at);
        move(at, other, otherOffset + bytes - left, run, outwards);
        left -= run;
      }
      return true;
    } catch (IllegalStateException | InternalError arenaClosedOrFileTruncated) {
      return false;
    }
  }

  private void move(
      long position, MemorySegment other, long otherOffset, long bytes, boolean outwards) {
    if (outwards) {
      Bytes.copy(segment, position + shift, other, otherOffset, bytes);
    } else {
      Bytes.copy(other, otherOffset, segment, position + shift, bytes);
    }
    Bytes.surfaceFault(segment);
  }

  /** Lets go of the memory and its lease. The device must be done with it. */
  public void release() {
    lease.release();
    if (parts != null) {
      for (Part part : parts) {
        if (part.block != null) {
          part.block.release();
        }
      }
      parts = null;
    } else if (block != null) {
      block.release();
    }
    if (block == null) {
      // A slab may stay: it is no user's, and likely to be the next one too.
      segment = MemorySegment.NULL;
    }
    block = null;
    length = 0;
    start = 0;
    end = 0;
    shift = 0;
    current = 0;
  }
}
