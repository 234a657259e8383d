package dev.twinwire.spark;

import java.nio.ByteBuffer;
import java.util.Iterator;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.spark.HashPartitioner;
import org.apache.spark.TaskContext;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.rdd.ShuffledRDD;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.execution.UnsafeRowSerializer;
import scala.Tuple2;
import scala.reflect.ClassTag;

/**
 * A shuffle between two executors in which every block is remote, and reducers do next to nothing.
 * Its records are Spark SQL's rows, each with a serial number at both ends.
 */
final class Exchange {
  private static final int LONGEST_ROW = 64 << 10;

  private final JavaRDD<Tuple2<Integer, UnsafeRow>> reducers;
  private final long rows;
  private final int rowBytes;

  /** Each executor runs half of the tasks, so there are {@code tasks * tasks / 2} blocks. */
  Exchange(Cluster cluster, int tasks, long blockBytes) {
    int length = (int) Math.min(blockBytes, LONGEST_ROW);
    long rowsPerMap = blockBytes / length * (tasks / 2);
    rowBytes = length;
    rows = rowsPerMap * tasks;
    List<String> executors = cluster.executors();
    JavaRDD<Tuple2<Integer, UnsafeRow>> maps =
        cluster
            .context()
            .parallelize(IntStream.range(0, tasks).boxed().toList(), tasks)
            .flatMap(map -> write(map, tasks, rowsPerMap, length));
    ClassTag<UnsafeRow> row = ClassTag.apply(UnsafeRow.class);
    ShuffledRDD<Integer, UnsafeRow, UnsafeRow> shuffled =
        new ShuffledRDD<>(
            Pinned.to(executors, maps).rdd(),
            new HashPartitioner(tasks),
            ClassTag.apply(Integer.class),
            row,
            row);
    shuffled.setSerializer(new UnsafeRowSerializer(1, null));
    reducers = Pinned.to(executors, shuffled.toJavaRDD());
  }

  private static Iterator<Tuple2<Integer, UnsafeRow>> write(
      int map, int tasks, long count, int length) {
    byte[] bytes = new byte[length];
    new SplittableRandom(map).nextBytes(bytes);
    UnsafeRow row = new UnsafeRow(1);
    row.pointTo(bytes, length);
    return LongStream.range(0, count)
        .mapToObj(i -> {
          stamp(bytes, map * count + i);
          int reducerOnTheOtherExecutor = (int) ((map + 1 + 2 * i) % tasks);
          return new Tuple2<>(reducerOnTheOtherExecutor, row);
        })
        .iterator();
  }

  private static void stamp(byte[] row, long serial) {
    ByteBuffer.wrap(row).putLong(0, serial).putLong(row.length - Long.BYTES, serial);
  }

  /** Runs the reducers, and the map tasks too if their output is not there. */
  void run() {
    List<long[]> totals = reducers.mapPartitions(Exchange::read).collect();
    long serials = totals.stream().mapToLong(each -> each[0]).sum();
    long remoteBytes = totals.stream().mapToLong(each -> each[1]).sum();
    if (serials != rows * (rows - 1) || remoteBytes < rows * rowBytes) {
      throw new IllegalStateException(
          "%d rows gave the sum %d, from %d remote bytes".formatted(rows, serials, remoteBytes));
    }
  }

  private static Iterator<long[]> read(Iterator<Tuple2<Integer, UnsafeRow>> records) {
    long serials = 0;
    while (records.hasNext()) {
      UnsafeRow row = records.next()._2();
      ByteBuffer bytes = ByteBuffer.wrap((byte[]) row.getBaseObject());
      serials += bytes.getLong(0) + bytes.getLong(row.getSizeInBytes() - Long.BYTES);
    }
    long remoteBytes = TaskContext.get().taskMetrics().shuffleReadMetrics().remoteBytesRead();
    return List.of(new long[] {serials, remoteBytes}).iterator();
  }

  /** Deletes the shuffle files. */
  void discard() {
    reducers.rdd().cleanShuffleDependencies(true);
  }
}
