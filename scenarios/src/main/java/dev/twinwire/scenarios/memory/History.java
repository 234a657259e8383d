package dev.twinwire.scenarios.memory;

import dev.twinwire.memory.Block;
import dev.twinwire.memory.Space;
import dev.twinwire.memory.Transaction;
import dev.twinwire.scenarios.harness.Check;
import dev.twinwire.scenarios.harness.Payload;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;

/**
 * An endless series of commits, and what a space holds after each. Every commit overwrites ranges
 * of one block, allocates, frees, replaces a tag and moves the root. An even one is large: its log
 * outgrows the connection's window, and its new block goes without the transfer buffer.
 */
final class History {
  static final String SPACE = "history";

  private static final String LEDGER = "ledger";
  private static final String HEAD = "head";
  private static final int LEDGER_BYTES = 48 << 10;
  private static final int KEPT_ITEMS = 2;

  private record Stroke(long offset, int length) {}

  private final MemorySegment ledger = MemorySegment.ofArray(new byte[LEDGER_BYTES]);
  private long replayed;

  /** Makes the changes that lead from the space's version to the next. */
  static void next(Space space, Transaction tx) {
    long version = space.version() + 1;
    Block block = version == 1 ? tx.allocate(LEDGER, LEDGER_BYTES) : space.block(LEDGER);
    strokes(version).forEach(stroke -> tx.mark(block, stroke.offset, stroke.length));
    paint(block.segment(), version);
    if (version > 1) {
      tx.free(HEAD);
    }
    if (version > KEPT_ITEMS) {
      tx.free(item(version - KEPT_ITEMS));
    }
    Payload.fill(tx.allocate(HEAD, headBytes(version)).segment(), -version);
    Block item = tx.allocate(item(version), itemBytes(version));
    Payload.fill(item.segment(), version);
    tx.setRoot(item);
  }

  static void commitNext(Space space) {
    try (Transaction tx = space.begin()) {
      next(space, tx);
      tx.commit();
    }
  }

  /** Fails unless the space is exactly as of its version, which is not below the last one's. */
  void verify(Space space) {
    long version = space.version();
    Check.atLeast(Math.max(1, replayed), version, "the version");
    while (replayed < version) {
      paint(ledger, ++replayed);
    }
    NavigableMap<String, MemorySegment> expected = new TreeMap<>();
    expected.put(LEDGER, ledger);
    expected.put(HEAD, Payload.of(-version, headBytes(version)));
    for (long kept = Math.max(1, version - KEPT_ITEMS + 1); kept <= version; kept++) {
      expected.put(item(kept), Payload.of(kept, itemBytes(kept)));
    }
    Check.equal(
        List.copyOf(expected.keySet()),
        space.blocks().stream().map(Block::tag).toList(),
        "the tags at version " + version);
    expected.forEach((tag, bytes) ->
        Check.equal(
            -1,
            space.block(tag).segment().mismatch(bytes),
            "the first wrong byte of " + tag + " at version " + version));
    Check.equal(Optional.of(item(version)), space.root().map(Block::tag), "the root");
  }

  private static void paint(MemorySegment memory, long version) {
    strokes(version)
        .forEach(stroke ->
            Payload.fill(memory.asSlice(stroke.offset, stroke.length), version + stroke.offset));
  }

  private static List<Stroke> strokes(long version) {
    return List.of(
        new Stroke(0, 8),
        new Stroke(100 + version % 1000, isLarge(version) ? 33 << 10 : 300),
        new Stroke(LEDGER_BYTES - 8, 8));
  }

  private static String item(long version) {
    return "item-" + version;
  }

  private static int itemBytes(long version) {
    return isLarge(version) ? 64 << 10 : 500;
  }

  private static int headBytes(long version) {
    return 10 + (int) (version % 7);
  }

  private static boolean isLarge(long version) {
    return version % 2 == 0;
  }
}
