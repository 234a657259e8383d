package dev.twinwire.spark;

import dev.twinwire.spark.Protocol.Block;
import dev.twinwire.spark.Protocol.Extent;
import java.io.IOException;
import java.nio.file.Path;
import org.apache.spark.network.buffer.FileSegmentManagedBuffer;
import org.apache.spark.shuffle.IndexShuffleBlockResolver;
import org.apache.spark.storage.ShuffleBlockBatchId;
import scala.Option;

/** The map output that this executor holds. */
interface ShuffleFiles {
  /** Returns where a block lies in its data file. */
  Extent locate(Block block) throws IOException;

  /** Returns a map task's data file, which need not exist. */
  Path dataFile(int shuffleId, long mapId);

  /** Returns the files that Spark's own writers, and its block migration, leave. */
  static ShuffleFiles of(IndexShuffleBlockResolver resolver) {
    return new ShuffleFiles() {
      @Override
      public Extent locate(Block block) {
        var id =
            new ShuffleBlockBatchId(
                block.shuffleId(), block.mapId(), block.startReduceId(), block.endReduceId());
        var found = (FileSegmentManagedBuffer) resolver.getBlockData(id, Option.empty());
        return new Extent(block.shuffleId(), block.mapId(), found.getOffset(), found.getLength());
      }

      @Override
      public Path dataFile(int shuffleId, long mapId) {
        return resolver.getDataFile(shuffleId, mapId).toPath();
      }
    };
  }
}
