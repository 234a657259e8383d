package dev.twinwire.properties.memory;

import dev.twinwire.memory.Block;
import dev.twinwire.memory.Space;
import dev.twinwire.properties.run.Content;
import dev.twinwire.scenarios.conformance.Check;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** What a space should hold. Arrays in it are never changed. */
final class MapModel {
  final TreeMap<String, byte[]> blocks = new TreeMap<>();
  @Nullable String root;
  long version;

  /** Returns the state that a transaction starts from, and would commit as the next version. */
  MapModel next() {
    MapModel next = new MapModel();
    next.blocks.putAll(blocks);
    next.root = blocks.containsKey(String.valueOf(root)) ? root : null;
    next.version = version + 1;
    return next;
  }

  String pick(int index) {
    return List.copyOf(blocks.keySet()).get(index % blocks.size());
  }

  void verify(Space space) {
    Check.equal(
        "the tags", List.copyOf(blocks.keySet()), space.blocks().stream().map(Block::tag).toList());
    blocks.forEach((tag, bytes) ->
        Content.expect("block " + tag, MemorySegment.ofArray(bytes), space.block(tag).segment()));
    Check.equal(
        "the root",
        Optional.ofNullable(root).filter(blocks::containsKey),
        space.root().map(Block::tag));
  }
}
