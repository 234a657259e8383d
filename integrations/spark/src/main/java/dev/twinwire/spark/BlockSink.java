package dev.twinwire.spark;

import java.io.Closeable;
import java.io.IOException;
import java.lang.foreign.MemorySegment;

/** Puts blocks together from their pieces, one block after another, and hands each on. */
interface BlockSink extends Closeable {
  /** Adds bytes to the current block. To keep them, it retains the chunk in which they lie. */
  void append(Chunk chunk, MemorySegment piece) throws IOException;

  /** Hands the current block on. It has had at least one piece, which may be empty. */
  void endBlock() throws IOException;

  /** Drops a block that has not ended. */
  @Override
  void close() throws IOException;
}
