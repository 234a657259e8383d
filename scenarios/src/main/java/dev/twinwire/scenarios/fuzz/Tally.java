package dev.twinwire.scenarios.fuzz;

import dev.twinwire.scenarios.exec.Failure;
import dev.twinwire.scenarios.exec.Report;
import dev.twinwire.scenarios.script.Script;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Adds runs up in the order of their numbers, however they arrive. Thread-safe. */
final class Tally {
  /** One run: its report, and its script if it failed. */
  record Entry(long run, Report report, @Nullable Failure failure, Script script) {}

  private final List<String> probes;
  private final int mostFindings;
  private final Map<Long, Entry> early = new HashMap<>();
  private final Map<String, Entry> firstOfKind = new LinkedHashMap<>();
  private final Set<String> reached = new HashSet<>();
  private long runs;
  private long steps;
  private long failures;
  private long digest;

  Tally(List<String> probes, int mostFindings) {
    this.probes = probes;
    this.mostFindings = mostFindings;
  }

  /** Adds the run that is this shard's {@code position}-th, from 0. */
  synchronized void add(long position, Entry entry) {
    early.put(position, entry);
    while (!isFull() && early.containsKey(runs)) {
      count(Objects.requireNonNull(early.remove(runs)));
    }
  }

  private void count(Entry entry) {
    runs++;
    steps += entry.report().steps();
    digest = Long.rotateLeft(digest, 17) * 0x9E3779B97F4A7C15L + entry.report().digest();
    reached.addAll(entry.report().reached());
    if (entry.failure() != null) {
      failures++;
      firstOfKind.putIfAbsent(entry.failure().kind(), entry);
    }
  }

  synchronized boolean isFull() {
    return firstOfKind.size() >= mostFindings;
  }

  synchronized List<Entry> firstFailures() {
    return List.copyOf(firstOfKind.values());
  }

  synchronized Campaign.Totals totals(Duration time) {
    List<String> unreached =
        probes.stream()
            .filter(probe -> !reached.contains(probe))
            .map(probe -> probe.toLowerCase(Locale.ROOT).replace('_', '-'))
            .toList();
    return new Campaign.Totals(runs, steps, failures, time, digest, unreached);
  }
}
