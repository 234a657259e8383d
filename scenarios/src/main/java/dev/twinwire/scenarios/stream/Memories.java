package dev.twinwire.scenarios.stream;

import dev.twinwire.Buffer;
import dev.twinwire.LimitException;
import dev.twinwire.scenarios.harness.Dice;
import dev.twinwire.scenarios.harness.Node;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;

/** Draws the sizes and the kinds of memory of a storm's requests. */
final class Memories {
  /** A request's memory, and what frees it. */
  record Loan(MemorySegment segment, Runnable free, boolean isPool) {}

  final Dice dice;

  private final long largest;

  Memories(Dice dice, long largest) {
    this.dice = dice;
    this.largest = largest;
  }

  int size(Node node) {
    long edge =
        dice.of(
            node.context().settings().eagerBytes(),
            node.context().settings().packetBytes() - 28,
            node.context().settings().chunkBytes(),
            4096,
            32 * 1024);
    long size = dice.oneIn(3) ? edge + dice.between(-1, 1) : dice.magnitude(largest);
    return Math.clamp(size, 0, (int) largest);
  }

  @SuppressWarnings("MustBeClosedChecker") // The loan frees it.
  Loan lend(Node node, int bytes) {
    if (dice.oneIn(3)) {
      try {
        Buffer buffer = node.worker().allocate(bytes);
        return new Loan(buffer.segment(), buffer::close, true);
      } catch (LimitException _) {
        // Some storms have little to pin.
      }
    }
    if (dice.oneIn(3)) {
      Arena arena = Arena.ofConfined();
      return new Loan(arena.allocate(bytes), arena::close, false);
    }
    return new Loan(MemorySegment.ofArray(new byte[bytes]), () -> {}, false);
  }
}
