package dev.twinwire.scenarios.store;

import dev.twinwire.memory.Block;
import dev.twinwire.memory.Transaction;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;

/** An open transaction, as the model has it. */
final class Edit {
  /** The longest log that goes to the connection's window. */
  static final long WINDOW_BYTES = 32 << 10;

  private static final int RANGE_BYTES = 25;

  final Transaction transaction;
  final NavigableMap<String, byte[]> blocks;
  final Map<String, byte[]> created = new LinkedHashMap<>();

  /** The new blocks whose bytes the commit sends, because they have a view or a source. */
  final Set<String> filled = new HashSet<>();

  /** The new blocks whose source fails the next time that it is asked. */
  final Set<String> failing = new HashSet<>();

  /** The marked bytes of committed blocks, those that were then freed included. */
  final Map<String, BitSet> marks = new HashMap<>();

  /** The blocks that end if it commits, and those that end if it does not. */
  final List<Block> freed = new ArrayList<>();

  final List<Block> allocated = new ArrayList<>();

  boolean inDoubt;
  boolean closedInDoubt;

  /** Whether the commit under way has asked a source, and so has staged something. */
  boolean staged;

  private final Contents base;
  private Optional<String> root;

  Edit(Transaction transaction, Contents base) {
    this.transaction = transaction;
    this.base = base;
    blocks = new TreeMap<>(base.blocks());
    root = base.root();
  }

  Optional<String> root() {
    return root.filter(blocks::containsKey);
  }

  void setRoot(String tag) {
    root = Optional.of(tag);
  }

  void put(String tag, byte[] bytes) {
    blocks.put(tag, bytes);
    created.put(tag, bytes);
  }

  void drop(String tag) {
    blocks.remove(tag);
    created.remove(tag);
    filled.remove(tag);
    failing.remove(tag);
  }

  void change(String tag, int offset, byte[] bytes) {
    byte[] changed = Objects.requireNonNull(blocks.get(tag)).clone();
    System.arraycopy(bytes, 0, changed, offset, bytes.length);
    blocks.put(tag, changed);
    if (created.containsKey(tag)) {
      filled.add(tag);
    } else {
      marks.computeIfAbsent(tag, _ -> new BitSet()).set(offset, offset + bytes.length);
    }
  }

  Contents result() {
    return new Contents(base.version() + 1, new TreeMap<>(blocks), root());
  }

  /** Each range costs its bytes, its tag and a header; ranges that touch are one. */
  long logBytes() {
    long total = 0;
    for (Map.Entry<String, BitSet> entry : marks.entrySet()) {
      String tag = entry.getKey();
      BitSet marked = entry.getValue();
      if (blocks.containsKey(tag) && !created.containsKey(tag)) {
        total += marked.cardinality();
        for (int at = marked.nextSetBit(0);
            at >= 0;
            at = marked.nextSetBit(marked.nextClearBit(at))) {
          total += RANGE_BYTES + tag.getBytes(StandardCharsets.UTF_8).length;
        }
      }
    }
    return total;
  }

  long bytesToWrite() {
    return logBytes()
        + filled.stream().mapToLong(tag -> Objects.requireNonNull(blocks.get(tag)).length).sum();
  }

  long markedBytes() {
    return marks.values().stream().mapToLong(BitSet::cardinality).sum();
  }
}
