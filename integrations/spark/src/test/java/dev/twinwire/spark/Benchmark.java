package dev.twinwire.spark;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ToDoubleFunction;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import org.apache.spark.network.util.JavaUtils;

/** Times an {@link Exchange} on stock Spark and on Twinwire. The script {@code benchmark} runs it. */
final class Benchmark {
  private static final String STOCK = "stock";

  /** Seconds for the map and reduce stages together, and for the reduce stage run again. */
  private record Times(double job, double fetch) {}

  private final Map<String, String> options =
      new HashMap<>(
          Map.of("rounds", "3", "jobs", "3", "tasks", "32", "block", "4m", "backends", "tcp,shm"));
  private final Map<String, String> settings =
      new HashMap<>(
          Map.of("spark.shuffle.compress", "false", "spark.executor.extraJavaOptions", ""));

  private Benchmark(String[] arguments) {
    for (String argument : arguments) {
      String[] pair = argument.split("=", 2);
      if (pair.length < 2 || !(pair[0].startsWith("spark.") || options.containsKey(pair[0]))) {
        throw new IllegalArgumentException(argument + " sets none of spark.*, " + options.keySet());
      }
      (options.containsKey(pair[0]) ? options : settings).put(pair[0], pair[1]);
    }
  }

  static void main(String[] arguments) {
    new Benchmark(arguments).run();
  }

  private void run() {
    Map<String, List<Times>> results = new LinkedHashMap<>();
    for (int round = 0; round < number("rounds"); round++) {
      for (String contender : (STOCK + "," + options.get("backends")).split(",", -1)) {
        Times times = measure(contender);
        System.err.printf("%-5s job %.2f s, fetch %.2f s%n", contender, times.job(), times.fetch());
        results.computeIfAbsent(contender, _ -> new ArrayList<>()).add(times);
      }
    }
    System.out.println("| | fetch | ratio | whole job | ratio |\n|---|---|---|---|---|");
    results.forEach(
        (contender, times) ->
            System.out.printf(
                "| %s | %s | %s |%n",
                contender,
                cells(times, results.get(STOCK), Times::fetch),
                cells(times, results.get(STOCK), Times::job)));
  }

  private Times measure(String contender) {
    Map<String, String> all = new HashMap<>(settings);
    if (!contender.equals(STOCK)) {
      all.putAll(Cluster.TWINWIRE);
      all.put("spark.twinwire.backend", contender);
    }
    try (Cluster cluster = Cluster.start(1, all)) {
      Times _ = runJob(cluster);
      List<Times> jobs = IntStream.range(0, number("jobs")).mapToObj(_ -> runJob(cluster)).toList();
      return new Times(
          median(jobs.stream().mapToDouble(Times::job)),
          median(jobs.stream().mapToDouble(Times::fetch)));
    }
  }

  private Times runJob(Cluster cluster) {
    Exchange exchange =
        new Exchange(cluster, number("tasks"), JavaUtils.byteStringAsBytes(options.get("block")));
    Times times = new Times(seconds(exchange::run), seconds(exchange::run));
    exchange.discard();
    return times;
  }

  private static double seconds(Runnable work) {
    long start = System.nanoTime();
    work.run();
    return (System.nanoTime() - start) / 1e9;
  }

  /** Ratios are taken within a round, since the machine's speed drifts. */
  private static String cells(List<Times> ours, List<Times> stock, ToDoubleFunction<Times> time) {
    double[] ratios =
        IntStream.range(0, ours.size())
            .mapToDouble(i -> time.applyAsDouble(ours.get(i)) / time.applyAsDouble(stock.get(i)))
            .sorted()
            .toArray();
    return "%.2f s | %.2f (%.2f to %.2f)"
        .formatted(
            median(ours.stream().mapToDouble(time)),
            median(DoubleStream.of(ratios)),
            ratios[0],
            ratios[ratios.length - 1]);
  }

  private static double median(DoubleStream values) {
    double[] sorted = values.sorted().toArray();
    return (sorted[(sorted.length - 1) / 2] + sorted[sorted.length / 2]) / 2;
  }

  private int number(String option) {
    return Integer.parseInt(options.get(option));
  }
}
