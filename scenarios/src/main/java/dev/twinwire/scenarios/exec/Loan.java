package dev.twinwire.scenarios.exec;

import dev.twinwire.scenarios.script.MemoryKind;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A range of a {@link Block} that the library may touch. If it is in several parts they are uneven
 * and lie back to front, so that code which takes them for one piece gets the wrong bytes. Those of
 * sparse memory lie in order.
 */
final class Loan {
  final Block block;
  final int offset;
  final int length;
  final boolean writable;
  final int parts;

  /** Its arena was closed under it. */
  boolean lost;

  /** It is open to peers, so that its arena must stay. */
  boolean exposed;

  /** It belongs to a receive, whose sender may be given a key to it. */
  boolean granted;

  /** Set if its first part lives in an arena of its own. */
  @Nullable Arena firstArena;

  Loan(Block block, int offset, int length, boolean writable, int parts) {
    this.block = block;
    this.offset = offset;
    this.length = length;
    this.writable = writable;
    this.parts = parts;
    block.loans.add(this);
    block.used = true;
  }

  int end() {
    return offset + length;
  }

  boolean overlaps(long from, long bytes) {
    return Math.max(from, offset) < Math.min(from + bytes, end());
  }

  MemorySegment slice() {
    return block.view().asSlice(offset, span());
  }

  /** Returns its length as the library sees it. */
  long span() {
    return isSparse() ? block.size() : length;
  }

  boolean isSparse() {
    return block.kind == MemoryKind.SPARSE;
  }

  @SuppressWarnings("restricted")
  List<MemorySegment> slices() {
    List<MemorySegment> slices = new ArrayList<>();
    for (int part = 0; part < parts; part++) {
      long from = start(part, span());
      long to = start(part + 1, span());
      slices.add(block.view().asSlice(isSparse() ? from : end() - to, to - from));
    }
    if (firstArena != null) {
      slices.set(0, slices.getFirst().reinterpret(firstArena, null));
    }
    return slices;
  }

  /**
   * Closes the arena of the first part alone, and does to its bytes what their next owner would.
   */
  void loseFirstPart(byte scribble) {
    Inapplicable.unless(
        firstArena != null && !lost, "it needs a pending send from an arena, in several parts");
    closeFirstArena();
    block.fill(end() - start(1), start(1), scribble);
  }

  void closeFirstArena() {
    if (firstArena != null && firstArena.scope().isAlive()) {
      firstArena.close();
    }
  }

  /** Returns what the block's shadow holds here, in the order of the parts. */
  byte[] content() {
    if (isSparse()) {
      return Arrays.copyOf(block.shadow, length);
    }
    byte[] content = new byte[length];
    for (int part = 0; part < parts; part++) {
      int bytes = start(part + 1) - start(part);
      System.arraycopy(block.shadow, end() - start(part + 1), content, start(part), bytes);
    }
    return content;
  }

  /** Returns whether the memory differs from the block's shadow. */
  boolean hasChanged() {
    MemorySegment shadow = MemorySegment.ofArray(block.shadow);
    return MemorySegment.mismatch(block.memory, offset, end(), shadow, offset, end()) >= 0;
  }

  /** Ends the loan, and accepts what was written under it. */
  void giveBack() {
    closeFirstArena();
    if (block.loans.remove(this) && writable && !block.isFreed()) {
      block.adopt(offset, length);
    }
  }

  private int start(int part) {
    return (int) start(part, length);
  }

  private long start(int part, long of) {
    return of * part * part / ((long) parts * parts);
  }
}
