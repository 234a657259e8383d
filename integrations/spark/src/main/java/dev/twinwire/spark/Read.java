package dev.twinwire.spark;

import dev.twinwire.spark.Protocol.Extent;
import java.util.ArrayList;
import java.util.List;

/**
 * What one call fetches into one chunk.
 *
 * @param pieces in the order in which they lie in the chunk
 */
record Read(List<Piece> pieces, long bytes) {
  /** Some or all of a block. */
  record Piece(Extent extent, boolean endsBlock) {}

  /** Lays blocks end to end, and cuts the row wherever a read is full. */
  static List<Read> plan(List<Extent> blocks) {
    List<Read> reads = new ArrayList<>();
    List<Piece> pieces = new ArrayList<>();
    long bytes = 0;
    for (Extent block : blocks) {
      long done = 0;
      do {
        long length = Math.min(block.length() - done, Chunk.MAX_BYTES - bytes);
        pieces.add(new Piece(block.slice(done, length), done + length == block.length()));
        done += length;
        bytes += length;
        if (bytes == Chunk.MAX_BYTES || pieces.size() == Protocol.MAX_ITEMS) {
          reads.add(new Read(pieces, bytes));
          pieces = new ArrayList<>();
          bytes = 0;
        }
      } while (done < block.length());
    }
    if (!pieces.isEmpty()) {
      reads.add(new Read(pieces, bytes));
    }
    return reads;
  }

  List<Extent> extents() {
    return pieces.stream().map(Piece::extent).toList();
  }
}
