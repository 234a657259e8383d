package dev.twinwire.spark;

import java.io.Serializable;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.spark.Aggregator;
import org.apache.spark.HashPartitioner;
import org.apache.spark.api.java.JavaPairRDD;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.rdd.ShuffledRDD;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import scala.Function1;
import scala.Function2;
import scala.Tuple2;
import scala.math.Ordering$;
import scala.reflect.ClassTag;

/** Jobs whose results do not depend on where, or how often, their tasks run. */
enum Jobs {
  SQL_AGGREGATE {
    @Override
    List<?> run(Cluster cluster) {
      return sorted(cluster.session().sql(AGGREGATE));
    }
  },
  JOIN {
    @Override
    List<?> run(Cluster cluster) {
      JavaPairRDD<Integer, String> left = numbers(cluster).mapToPair(n -> pair(n / 2, "left " + n));
      JavaPairRDD<Integer, Integer> right = numbers(cluster).mapToPair(n -> pair(n * 3, n));
      return left.join(right, TASKS).map(Tuple2::toString).collect().stream().sorted().toList();
    }
  },
  SORT {
    @Override
    List<?> run(Cluster cluster) {
      return numbers(cluster).mapToPair(n -> pair(n * 0x9E3779B1, n)).sortByKey().collect();
    }
  },
  /** The reader's remaining ways to combine and sort. */
  COMBINE {
    @Override
    List<?> run(Cluster cluster) {
      JavaPairRDD<Integer, Integer> pairs = numbers(cluster).mapToPair(n -> pair(n % 101, n));
      return List.of(
          count(pairs, false, false),
          count(pairs, true, false),
          count(pairs, false, true),
          count(pairs, true, true));
    }
  };

  static final int TASKS = 8;
  static final String AGGREGATE =
      "SELECT id % 1009 AS k, count(*), sum(id), max(id) FROM range(0, 50000, 1, 8) GROUP BY k";

  abstract List<?> run(Cluster cluster);

  static List<String> sorted(Dataset<Row> rows) {
    return rows.collectAsList().stream().map(Row::toString).sorted().toList();
  }

  private static JavaRDD<Integer> numbers(Cluster cluster) {
    return cluster.context().parallelize(IntStream.range(0, 10_000).boxed().toList(), TASKS);
  }

  private static <K, V> Tuple2<K, V> pair(K key, V value) {
    return new Tuple2<>(key, value);
  }

  /** Counting goes wrong if a partial count is taken for a value, or the other way round. */
  private static List<Tuple2<Integer, Integer>> count(
      JavaPairRDD<Integer, Integer> pairs, boolean inMapTasks, boolean ordered) {
    ClassTag<Integer> tag = ClassTag.apply(Integer.class);
    ShuffledRDD<Integer, Integer, Integer> counts =
        new ShuffledRDD<>(pairs.rdd(), new HashPartitioner(2), tag, tag, tag);
    counts.setAggregator(
        new Aggregator<>(
            (Function1<Integer, Integer> & Serializable) _ -> 1,
            (Function2<Integer, Integer, Integer> & Serializable) (sum, _) -> sum + 1,
            (Function2<Integer, Integer, Integer> & Serializable) Integer::sum));
    counts.setMapSideCombine(inMapTasks);
    if (ordered) {
      counts.setKeyOrdering(
          Ordering$.MODULE$.comparatorToOrdering(Comparator.<Integer>reverseOrder()));
    }
    List<Tuple2<Integer, Integer>> result = counts.toJavaRDD().collect();
    return ordered ? result : result.stream().sorted(Comparator.comparing(Tuple2::_1)).toList();
  }
}
