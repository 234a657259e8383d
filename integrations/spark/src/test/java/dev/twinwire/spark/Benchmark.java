package dev.twinwire.spark;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.DoubleSupplier;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import org.apache.spark.network.util.JavaUtils;

/**
 * Times an {@link Exchange} on stock Spark and on Twinwire. The script {@code benchmark} runs it. A
 * job is the map stage and the reduce stage, and a fetch is the reduce stage run again.
 */
final class Benchmark {
  private static final List<String> MEASURES =
      List.of("first job", "first fetch", "warm fetch", "warm job");

  private final Map<String, String> options =
      new HashMap<>(
          Map.of(
              "tasks", "32",
              "block", "4m",
              "contenders", "stock,tcp,shm",
              "rounds", "3",
              "warmups", "10",
              "repeats", "5"));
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
    Map<String, List<double[]>> results = new LinkedHashMap<>();
    for (int round = 0; round < number("rounds"); round++) {
      for (String contender : options.get("contenders").split(",", -1)) {
        double[] seconds = measure(contender);
        System.err.println(contender + " " + Arrays.toString(seconds));
        results.computeIfAbsent(contender, _ -> new ArrayList<>()).add(seconds);
      }
    }
    List<double[]> baseline = results.values().iterator().next();
    for (int measure = 0; measure < MEASURES.size(); measure++) {
      System.out.println(MEASURES.get(measure));
      for (var result : results.entrySet()) {
        System.out.printf(
            "  %-6s %s%n", result.getKey(), compare(result.getValue(), baseline, measure));
      }
    }
  }

  /** Returns the seconds for each of the measures, on one new cluster. */
  private double[] measure(String contender) {
    Map<String, String> all = new HashMap<>(settings);
    if (!contender.equals("stock")) {
      all.putAll(Cluster.TWINWIRE);
      all.put("spark.twinwire.backend", contender);
    }
    try (Cluster cluster = Cluster.start(1, all)) {
      Exchange exchange = newExchange(cluster);
      double firstJob = time(exchange);
      double firstFetch = time(exchange);
      IntStream.range(0, number("warmups")).forEach(_ -> exchange.run());
      double warmFetch = repeat(() -> time(exchange));
      exchange.discard();
      return new double[] {firstJob, firstFetch, warmFetch, repeat(() -> timeJob(cluster))};
    }
  }

  private Exchange newExchange(Cluster cluster) {
    return new Exchange(
        cluster, number("tasks"), JavaUtils.byteStringAsBytes(options.get("block")));
  }

  private double timeJob(Cluster cluster) {
    Exchange exchange = newExchange(cluster);
    double seconds = time(exchange);
    exchange.discard();
    return seconds;
  }

  private static double time(Exchange exchange) {
    long start = System.nanoTime();
    exchange.run();
    return (System.nanoTime() - start) / 1e9;
  }

  private double repeat(DoubleSupplier seconds) {
    return median(DoubleStream.generate(seconds).limit(number("repeats")));
  }

  /** Ratios are taken within a round, since the machine's speed drifts. */
  private static String compare(List<double[]> ours, List<double[]> baseline, int measure) {
    double[] ratios =
        IntStream.range(0, ours.size())
            .mapToDouble(round -> ours.get(round)[measure] / baseline.get(round)[measure])
            .sorted()
            .toArray();
    return "%6.2f s   ratio %.2f (%.2f to %.2f)"
        .formatted(
            median(ours.stream().mapToDouble(seconds -> seconds[measure])),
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
