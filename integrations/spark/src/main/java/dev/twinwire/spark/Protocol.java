package dev.twinwire.spark;

import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Function;
import org.apache.spark.storage.BlockId;
import org.apache.spark.storage.ShuffleBlockBatchId;
import org.apache.spark.storage.ShuffleBlockId;

/**
 * The calls that an executor serves. A server keeps nothing between them, which works because a map
 * task's output never changes. Bodies hold only numbers, so a peer has no way to spell a path.
 */
final class Protocol {
  /** Part of each connection's token. Any change below needs a new version here. */
  static final String NAME = "twinwire-spark/1";

  /** Takes the client's nonce, and returns the server's. */
  static final int CHALLENGE = 1;

  /** Takes the client's proof, and returns the server's. */
  static final int PROVE = 2;

  /** Takes blocks, and returns an extent for each. */
  static final int LOCATE = 3;

  /** Takes extents of at most {@link Chunk#MAX_BYTES} in all, and returns their bytes in a row. */
  static final int READ = 4;

  /** The most blocks or extents in a call, which keeps it among Twinwire's small calls. */
  static final int MAX_ITEMS = 1024;

  private Protocol() {}

  /** One map task's output for a range of reducers, of which the end is exclusive. */
  record Block(int shuffleId, long mapId, int startReduceId, int endReduceId) {
    static final int BYTES = 20;

    Block {
      if (startReduceId < 0 || endReduceId <= startReduceId) {
        throw new IllegalArgumentException(
            "there are no reducers from " + startReduceId + " to " + endReduceId);
      }
    }

    static Block named(String blockId) {
      return switch (BlockId.apply(blockId)) {
        case ShuffleBlockId one ->
            new Block(one.shuffleId(), one.mapId(), one.reduceId(), one.reduceId() + 1);
        case ShuffleBlockBatchId batch ->
            new Block(batch.shuffleId(), batch.mapId(), batch.startReduceId(), batch.endReduceId());
        default -> throw new IllegalArgumentException(blockId + " is not a shuffle block");
      };
    }

    static MemorySegment encode(List<Block> blocks) {
      return Protocol.encode(
          blocks,
          BYTES,
          (to, it) ->
              to.putInt(it.shuffleId)
                  .putLong(it.mapId)
                  .putInt(it.startReduceId)
                  .putInt(it.endReduceId));
    }

    static List<Block> decode(MemorySegment body) {
      return Protocol.decode(
          body, BYTES, in -> new Block(in.getInt(), in.getLong(), in.getInt(), in.getInt()));
    }
  }

  /** A range of bytes in one map task's data file. */
  record Extent(int shuffleId, long mapId, long offset, long length) {
    static final int BYTES = 28;

    Extent {
      if (offset < 0 || length < 0 || offset + length < 0) {
        throw new IllegalArgumentException("no file has " + length + " bytes at " + offset);
      }
    }

    Extent slice(long from, long bytes) {
      return new Extent(shuffleId, mapId, offset + from, bytes);
    }

    static MemorySegment encode(List<Extent> extents) {
      return Protocol.encode(
          extents,
          BYTES,
          (to, it) ->
              to.putInt(it.shuffleId).putLong(it.mapId).putLong(it.offset).putLong(it.length));
    }

    static List<Extent> decode(MemorySegment body) {
      return Protocol.decode(
          body, BYTES, in -> new Extent(in.getInt(), in.getLong(), in.getLong(), in.getLong()));
    }
  }

  private static <T> MemorySegment encode(
      List<T> items, int itemBytes, BiConsumer<ByteBuffer, T> writer) {
    ByteBuffer body = ByteBuffer.allocate(items.size() * itemBytes);
    items.forEach(item -> writer.accept(body, item));
    return MemorySegment.ofBuffer(body.flip());
  }

  private static <T> List<T> decode(
      MemorySegment body, int itemBytes, Function<ByteBuffer, T> reader) {
    if (body.byteSize() % itemBytes != 0 || body.byteSize() / itemBytes > MAX_ITEMS) {
      throw new IllegalArgumentException(
          "%d bytes are not up to %d items of %d".formatted(body.byteSize(), MAX_ITEMS, itemBytes));
    }
    ByteBuffer in = body.asByteBuffer();
    List<T> items = new ArrayList<>();
    while (in.hasRemaining()) {
      items.add(reader.apply(in));
    }
    return items;
  }
}
