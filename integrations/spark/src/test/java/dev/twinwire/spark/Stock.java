package dev.twinwire.spark;

import java.util.EnumMap;
import java.util.List;
import java.util.Map;

/** What each job gives on Spark's own shuffle. */
final class Stock {
  private static final Map<Jobs, List<?>> RESULTS = new EnumMap<>(Jobs.class);

  private Stock() {}

  /** Runs the jobs the first time, when no other Spark may be running in this JVM. */
  static Map<Jobs, List<?>> results() {
    if (RESULTS.isEmpty()) {
      try (Cluster stock = Cluster.local(Map.of())) {
        for (Jobs job : Jobs.values()) {
          RESULTS.put(job, job.run(stock));
        }
      }
    }
    return RESULTS;
  }
}
