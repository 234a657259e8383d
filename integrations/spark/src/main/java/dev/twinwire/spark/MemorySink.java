package dev.twinwire.spark;

import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import org.apache.spark.network.buffer.ManagedBuffer;

/** Leaves blocks in the chunks in which they arrived. */
final class MemorySink implements BlockSink {
  private final Set<MemoryBlock> live;
  private final Consumer<ManagedBuffer> receiver;
  private final List<Chunk> chunks = new ArrayList<>();
  private final List<MemorySegment> pieces = new ArrayList<>();

  /**
   * Creates a sink whose receiver must retain a block to keep it.
   *
   * @param live holds each block until it is freed
   */
  MemorySink(Set<MemoryBlock> live, Consumer<ManagedBuffer> receiver) {
    this.live = live;
    this.receiver = receiver;
  }

  @Override
  public void append(Chunk chunk, MemorySegment piece) {
    chunk.retain();
    chunks.add(chunk);
    pieces.add(piece);
  }

  @Override
  public void endBlock() {
    MemoryBlock block = new MemoryBlock(List.copyOf(chunks), List.copyOf(pieces), live::remove);
    live.add(block);
    chunks.clear();
    pieces.clear();
    try {
      receiver.accept(block);
    } finally {
      block.release();
    }
  }

  @Override
  public void close() {
    chunks.forEach(Chunk::release);
    chunks.clear();
  }
}
