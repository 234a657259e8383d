package dev.twinwire.cli;

import dev.twinwire.cli.perf.Figures;
import dev.twinwire.cli.perf.Plan;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** The figures of {@code twinwire perf}, as text and as JSON. */
record PerfReport(Figures figures, BackendOptions backend) {
  /** The names of {@link Figures#PERCENTILES}. */
  private static final List<String> RANKS = List.of("min", "p50", "p90", "p99", "p999", "max");

  void print(Output output) {
    lines().forEach(output::text);
    output.json(json());
  }

  private List<String> lines() {
    Plan plan = figures.plan();
    boolean calls = plan.test() == Plan.Test.CALL;
    boolean stream = !calls && plan.test() != Plan.Test.LATENCY;
    List<String> ranks = new ArrayList<>();
    for (int i = 0; i < RANKS.size(); i++) {
      ranks.add(
          format(
              "%s %,.2f",
              RANKS.get(i), (calls ? 2 : 1) * figures.oneWayMicros(Figures.PERCENTILES.get(i))));
    }
    List<String> lines = new ArrayList<>();
    lines.add(
        format(
            "%s on %s: %,d %s of %,d bytes in %s memory%s, %.3f s after %.1f s of warm-up",
            lower(plan.test()),
            backend.name(),
            figures.iterations(),
            calls ? "gets" : stream ? "messages" : "round trips",
            plan.size(),
            lower(plan.memory()),
            plan.verify() ? ", verified" : "",
            figures.nanos() / 1e9,
            figures.warmUpNanos() / 1e9));
    lines.add(
        (calls ? "  a call     " : "  one way    ")
            + String.join("  ", ranks)
            + (stream ? " us, in a short ping-pong afterwards" : " us"));
    lines.add(
        calls
            ? format(
                "  rate       %,.0f calls/s by %,d callers, in the %s form",
                figures.iterationsPerSecond(), plan.window(), lower(plan.form()))
            : format("  rate       %,.0f messages/s", figures.messagesPerSecond()));
    lines.add(format("  bandwidth  %,.2f MiB/s", figures.mibPerSecond()));
    lines.add(
        format("  heap       %,.2f bytes per send and receive", figures.heapBytesPerMessage()));
    if (backend.isSim()) {
      lines.add(
          "These are virtual times, and the heap is mostly the simulator's. For real figures choose --backend verbs, tcp or shm.");
    }
    return lines;
  }

  private Map<String, Object> json() {
    Plan plan = figures.plan();
    Map<String, Object> json = new LinkedHashMap<>();
    json.put("test", lower(plan.test()));
    json.put("backend", backend.name());
    json.put("clock", backend.isSim() ? "virtual" : "real");
    json.put("size", plan.size());
    json.put("memory", lower(plan.memory()));
    json.put("window", plan.test() == Plan.Test.LATENCY ? 1 : plan.window());
    json.put("verified", plan.verify());
    json.put("iterations", figures.iterations());
    json.put("seconds", figures.nanos() / 1e9);
    json.put("warmup_seconds", figures.warmUpNanos() / 1e9);
    for (int i = 0; i < RANKS.size(); i++) {
      json.put(RANKS.get(i) + "_us", figures.oneWayMicros(Figures.PERCENTILES.get(i)));
    }
    json.put("messages_per_s", figures.messagesPerSecond());
    json.put("mib_per_s", figures.mibPerSecond());
    json.put("heap_bytes", figures.heapBytes());
    json.put("heap_bytes_per_op", figures.heapBytesPerMessage());
    json.put("work_requests", figures.workRequests());
    if (plan.test() == Plan.Test.CALL) {
      json.put("callers", plan.window());
      json.put("form", lower(plan.form()));
      json.put("calls_per_s", figures.iterationsPerSecond());
    }
    return json;
  }

  private static String lower(Enum<?> value) {
    return value.name().toLowerCase(Locale.ROOT);
  }

  @SuppressWarnings("AnnotateFormatMethod") // The annotation is not on the class path.
  private static String format(String format, Object... values) {
    return String.format(Locale.ROOT, format, values);
  }
}
