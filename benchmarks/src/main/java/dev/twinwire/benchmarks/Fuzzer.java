package dev.twinwire.benchmarks;

import dev.twinwire.scenarios.exec.Executor;
import dev.twinwire.scenarios.exec.Report;
import dev.twinwire.scenarios.exec.Target;
import dev.twinwire.scenarios.fuzz.Generator;
import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.AuxCounters;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Level;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.Warmup;

/**
 * One fuzzer run of 200 steps: generating it, setting the cluster up, every check, and the audit.
 */
@BenchmarkMode(Mode.Throughput)
@OutputTimeUnit(TimeUnit.SECONDS)
@Warmup(iterations = 20, time = 2)
@Measurement(iterations = 5, time = 2)
public class Fuzzer extends Defaults {
  private static final int STEPS = 200;

  private final Target simulator = Target.simulator();
  private long seed;

  /** The steps that were carried out, which leaves out those that did not apply. */
  @State(Scope.Thread)
  @AuxCounters(AuxCounters.Type.OPERATIONS)
  public static class Counts {
    public long steps;

    @Setup(Level.Iteration)
    public void reset() {
      steps = 0;
    }
  }

  @Benchmark
  public void run(Counts counts) {
    Report report = Executor.run(Generator.generate(++seed, simulator, STEPS), simulator);
    if (report.failure() != null) {
      throw new IllegalStateException("seed " + seed + " failed: " + report.failure());
    }
    counts.steps += report.steps();
  }
}
