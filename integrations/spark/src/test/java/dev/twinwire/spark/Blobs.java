package dev.twinwire.spark;

import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.apache.spark.HashPartitioner;
import org.apache.spark.ShuffleDependency;
import org.apache.spark.api.java.JavaPairRDD;
import org.apache.spark.api.java.JavaRDD;
import scala.Tuple2;

/** A shuffle of random bytes from one executor to a single reducer, with a block for each blob. */
final class Blobs {
  static final int COUNT = 16;
  static final int BYTES = 600_000;
  static final long TOTAL_BYTES = (long) COUNT * BYTES;

  private final JavaPairRDD<Integer, byte[]> shuffled;

  Blobs(Cluster cluster, String writer) {
    JavaRDD<Integer> ids =
        cluster.context().parallelize(IntStream.range(0, COUNT).boxed().toList(), COUNT);
    shuffled =
        Pinned.to(List.of(writer), ids)
            .mapToPair(id -> new Tuple2<>(id, blob(id)))
            .partitionBy(new HashPartitioner(1));
  }

  private static byte[] blob(int id) {
    byte[] blob = new byte[BYTES];
    new SplittableRandom(id).nextBytes(blob);
    return blob;
  }

  static boolean isIntact(Object id, Object blob) {
    return Arrays.equals(blob((Integer) id), (byte[]) blob);
  }

  JavaRDD<Tuple2<Integer, byte[]>> readOn(String reader) {
    return Pinned.to(List.of(reader), shuffled.rdd().toJavaRDD());
  }

  long countIntactOn(String reader) {
    return readOn(reader).filter(pair -> isIntact(pair._1(), pair._2())).count();
  }

  ShuffleDependency<?, ?, ?> dependency() {
    return (ShuffleDependency<?, ?, ?>) shuffled.rdd().dependencies().head();
  }
}
