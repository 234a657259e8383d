package dev.twinwire.spark;

import dev.twinwire.SharedEndpoint;
import dev.twinwire.spark.Protocol.Block;
import dev.twinwire.spark.Protocol.Extent;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.function.BooleanSupplier;

/** Moves some blocks from one peer into a sink, in order, with a few reads under way at a time. */
final class Fetch {
  static final int WINDOW = 4;

  private record Started(Read read, Chunk chunk, CompletableFuture<MemorySegment> reply) {}

  private final SharedEndpoint peer;
  private final Chunks chunks;
  private final BlockSink sink;
  private final Deque<Started> window = new ArrayDeque<>();

  Fetch(SharedEndpoint peer, Chunks chunks, BlockSink sink) {
    this.peer = peer;
    this.chunks = chunks;
    this.sink = sink;
  }

  /** Returns when the sink has had every block, or soon after nobody wants them any more. */
  void run(List<Block> blocks, BooleanSupplier wanted)
      throws ExecutionException, InterruptedException, IOException {
    Iterator<Read> reads = Read.plan(locate(blocks)).iterator();
    try {
      while (wanted.getAsBoolean() && (reads.hasNext() || !window.isEmpty())) {
        if (reads.hasNext() && window.size() < WINDOW) {
          window.add(start(reads.next()));
        } else {
          deliver(window.element());
          window.remove().chunk().release();
        }
      }
    } finally {
      // They are left to end, since a cancel that a slow peer misses costs all tasks the
      // connection.
      for (Started started : window) {
        started.reply().handle((_, _) -> true).join();
        started.chunk().release();
      }
    }
  }

  private List<Extent> locate(List<Block> blocks) throws InterruptedException, IOException {
    List<Extent> extents = new ArrayList<>();
    for (int from = 0; from < blocks.size(); from += Protocol.MAX_ITEMS) {
      List<Block> some = blocks.subList(from, Math.min(blocks.size(), from + Protocol.MAX_ITEMS));
      MemorySegment room = MemorySegment.ofArray(new byte[some.size() * Extent.BYTES]);
      requireFull(room, peer.call(Protocol.LOCATE, Block.encode(some), room));
      extents.addAll(Extent.decode(room));
    }
    return extents;
  }

  private Started start(Read read) {
    MemorySegment body = Extent.encode(read.extents());
    Chunk chunk = chunks.allocate(read.bytes());
    try {
      return new Started(read, chunk, peer.callAsync(Protocol.READ, body, chunk.memory()));
    } catch (RuntimeException e) {
      chunk.release();
      throw e;
    }
  }

  private void deliver(Started started)
      throws ExecutionException, InterruptedException, IOException {
    MemorySegment memory = started.chunk().memory();
    requireFull(memory, started.reply().get());
    long offset = 0;
    for (Read.Piece piece : started.read().pieces()) {
      sink.append(started.chunk(), memory.asSlice(offset, piece.extent().length()));
      offset += piece.extent().length();
      if (piece.endsBlock()) {
        sink.endBlock();
      }
    }
  }

  private static void requireFull(MemorySegment room, MemorySegment reply) throws IOException {
    if (reply.byteSize() != room.byteSize()) {
      throw new IOException(
          "the peer sent " + reply.byteSize() + " of " + room.byteSize() + " bytes");
    }
  }
}
