package dev.twinwire.scenarios.fuzz;

import dev.twinwire.scenarios.exec.Target;
import dev.twinwire.scenarios.script.Script;
import java.time.Duration;
import java.util.List;
import java.util.function.LongFunction;
import org.jspecify.annotations.Nullable;

/**
 * Which scripts a campaign runs. Run {@code i} is the same whatever the jobs and shards.
 *
 * @param scripts gives the script of run {@code i}
 * @param runs how many there are, over all shards
 * @param time how long to start new ones; null for no limit
 * @param shard which of the shards this is, from 1; it has every {@code shards}-th run
 * @param mostFindings after how many different failures to stop
 */
public record Plan(
    Target target,
    LongFunction<Script> scripts,
    long runs,
    @Nullable Duration time,
    int jobs,
    int shard,
    int shards,
    int mostFindings) {

  /**
   * Returns a plan for the scripts of consecutive seeds, on one thread, until the first failure.
   */
  public static Plan ofSeeds(Target target, long firstSeed, long runs) {
    return new Plan(target, i -> Seeds.script(firstSeed + i, target), runs, null, 1, 1, 1, 1);
  }

  public static Plan ofScripts(Target target, List<Script> scripts) {
    return new Plan(target, i -> scripts.get((int) i), scripts.size(), null, 1, 1, 1, 1);
  }

  public Plan withTime(@Nullable Duration value) {
    return new Plan(target, scripts, runs, value, jobs, shard, shards, mostFindings);
  }

  public Plan withJobs(int value) {
    return new Plan(target, scripts, runs, time, value, shard, shards, mostFindings);
  }

  public Plan withShard(int index, int count) {
    return new Plan(target, scripts, runs, time, jobs, index, count, mostFindings);
  }

  public Plan withMostFindings(int value) {
    return new Plan(target, scripts, runs, time, jobs, shard, shards, value);
  }
}
