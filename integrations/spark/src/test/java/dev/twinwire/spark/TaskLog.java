package dev.twinwire.spark;

import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.ToLongFunction;
import org.apache.spark.FetchFailed;
import org.apache.spark.SparkContext;
import org.apache.spark.executor.ShuffleReadMetrics;
import org.apache.spark.scheduler.SparkListener;
import org.apache.spark.scheduler.SparkListenerTaskEnd;

/** What the driver heard of the tasks that ended during some work, and that work's result. */
record TaskLog<T>(T result, List<SparkListenerTaskEnd> tasks) {
  static <T> TaskLog<T> of(Cluster cluster, Callable<T> work) throws Exception {
    List<SparkListenerTaskEnd> tasks = new CopyOnWriteArrayList<>();
    SparkListener listener =
        new SparkListener() {
          @Override
          public void onTaskEnd(SparkListenerTaskEnd task) {
            tasks.add(task);
          }
        };
    SparkContext spark = cluster.context().sc();
    spark.listenerBus().waitUntilEmpty();
    spark.addSparkListener(listener);
    try {
      T result = work.call();
      spark.listenerBus().waitUntilEmpty();
      return new TaskLog<>(result, tasks);
    } finally {
      spark.removeSparkListener(listener);
    }
  }

  long read(ToLongFunction<ShuffleReadMetrics> metric) {
    return tasks.stream()
        .filter(task -> task.taskInfo().successful())
        .mapToLong(task -> metric.applyAsLong(task.taskMetrics().shuffleReadMetrics()))
        .sum();
  }

  List<FetchFailed> fetchFailures() {
    return tasks.stream()
        .map(SparkListenerTaskEnd::reason)
        .filter(FetchFailed.class::isInstance)
        .map(FetchFailed.class::cast)
        .toList();
  }
}
