package dev.twinwire.properties.memory;

import static org.assertj.core.api.Assertions.assertThat;

import dev.twinwire.memory.Block;
import dev.twinwire.memory.Space;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.Optional;
import java.util.TreeMap;

/** What a space should hold. Arrays in it are never changed. */
final class MapModel {
  final TreeMap<String, byte[]> blocks = new TreeMap<>();
  String root;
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
    assertThat(space.blocks()).extracting(Block::tag).containsExactlyElementsOf(blocks.keySet());
    blocks.forEach((tag, bytes) ->
        assertThat(space.block(tag).segment().mismatch(MemorySegment.ofArray(bytes)))
            .as("the first wrong byte of %s", tag)
            .isEqualTo(-1));
    assertThat(space.root().map(Block::tag))
        .isEqualTo(Optional.ofNullable(root).filter(blocks::containsKey));
  }
}
