package com.example.twinwire.spark;

import dev.twinwire.spark.TwinwireShuffleManager;
import java.util.stream.IntStream;
import org.apache.spark.SparkConf;
import org.apache.spark.api.java.JavaSparkContext;

/** A job with one shuffle. Only its configuration knows of Twinwire. */
public final class Main {
  private Main() {}

  public static void main(String[] args) {
    SparkConf conf =
        new SparkConf()
            .setAppName("twinwire-example")
            .set("spark.shuffle.manager", TwinwireShuffleManager.class.getName());
    try (JavaSparkContext spark = new JavaSparkContext(conf)) {
      long sum =
          spark
              .parallelize(IntStream.range(0, 100_000).boxed().toList(), 8)
              .repartition(8)
              .map(Integer::longValue)
              .reduce(Long::sum);
      System.out.println("the shuffled numbers add up to " + sum);
    }
  }
}
