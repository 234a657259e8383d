package dev.twinwire.scenarios.exec;

import dev.twinwire.core.settings.Words;
import dev.twinwire.scenarios.script.MemoryKind;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A piece of the script's memory, with a shadow that holds what it must contain wherever it is not
 * lent out for writing.
 */
final class Block {
  /** Lies on both sides of a request's own memory, and keeps its alignment. */
  static final int GUARD_BYTES = 16;

  private static final byte BLANK = (byte) 0xA5;

  final long key;
  final ScriptNode node;
  final MemoryKind kind;

  /** What the shadow mirrors. If that is sparse, the library gets a longer {@link #view} of it. */
  final MemorySegment memory;

  final byte[] shadow;
  final List<Loan> loans = new ArrayList<>(1);

  /** Made for one request, and freed soon after that ends. */
  final boolean temporary;

  private final MemorySegment addresses;
  private final Runnable free;
  private boolean freed;

  /** What the script calls it, if anything. */
  String name = "";

  /** The script fills or checks it, so its bytes are the script's alone to change. */
  boolean kept;

  /** A request has used it, so that the library may remember it. */
  boolean used;

  Block(long key, ScriptNode node, MemoryKind kind, Pages pages, Runnable free, boolean temporary) {
    this.key = key;
    this.node = node;
    this.kind = kind;
    this.memory = pages.backing();
    this.addresses = pages.memory();
    this.free = free;
    this.temporary = temporary;
    this.shadow = new byte[(int) memory.byteSize()];
  }

  int guardBytes() {
    return temporary && kind != MemoryKind.SPARSE ? GUARD_BYTES : 0;
  }

  /** Returns the size that its step asked for. */
  long size() {
    return addresses.byteSize() - 2L * guardBytes();
  }

  void blank() {
    fill(0, shadow.length, BLANK);
  }

  /** Returns the memory as the library gets it. */
  MemorySegment view() {
    return kind == MemoryKind.READ_ONLY ? addresses.asReadOnly() : addresses;
  }

  boolean isPooled() {
    return kind == MemoryKind.POOL || kind == MemoryKind.POOL_ARENA;
  }

  boolean isFreed() {
    return freed;
  }

  void free() {
    freed = true;
    free.run();
  }

  void fill(int offset, int length, byte value) {
    Arrays.fill(shadow, offset, offset + length, value);
    publish(offset, length);
  }

  /** Copies from the shadow to the memory. */
  void publish(int offset, int length) {
    MemorySegment.copy(shadow, offset, memory, ValueLayout.JAVA_BYTE, offset, length);
  }

  /** Accepts what the memory holds in this range. */
  void adopt(int offset, int length) {
    MemorySegment.copy(memory, ValueLayout.JAVA_BYTE, offset, shadow, offset, length);
  }

  /** Returns the offset of a byte that has changed without a loan for writing, or -1. */
  long firstStrayByte() {
    MemorySegment expected = MemorySegment.ofArray(shadow);
    for (long from = 0; !freed && from < shadow.length; ) {
      long found =
          MemorySegment.mismatch(memory, from, shadow.length, expected, from, shadow.length);
      if (found < 0) {
        break;
      }
      Loan loan = loanAt(from + found, true);
      if (loan == null) {
        return from + found;
      }
      from = loan.end();
    }
    return -1;
  }

  @Nullable Loan loanAt(long offset, boolean forWriting) {
    for (Loan loan : loans) {
      if (loan.overlaps(offset, 1) && (loan.writable || !forWriting)) {
        return loan;
      }
    }
    return null;
  }

  boolean isLent(long offset, long length, boolean forWriting) {
    for (Loan loan : loans) {
      if (loan.overlaps(offset, length) && (loan.writable || loan.exposed || !forWriting)) {
        return true;
      }
    }
    return false;
  }

  @Override
  public String toString() {
    return size()
        + " bytes of "
        + Words.of(kind)
        + " memory"
        + (name.isEmpty() ? " on " + node : " of " + name);
  }
}
