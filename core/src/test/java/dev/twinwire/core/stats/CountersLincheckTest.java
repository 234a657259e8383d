package dev.twinwire.core.stats;

import org.jetbrains.lincheck.datastructures.ModelCheckingOptions;
import org.jetbrains.lincheck.datastructures.Operation;
import org.junit.jupiter.api.Test;

/** A counter read from any thread is exact, and reading never disturbs or blocks the worker. */
public class CountersLincheckTest {
  private final Counters counters = new Counters();

  @Operation(nonParallelGroup = "worker")
  public void startRequest() {
    counters.add(Counter.LIVE_REQUESTS, 1);
  }

  @Operation(nonParallelGroup = "worker")
  public void endRequest() {
    counters.add(Counter.LIVE_REQUESTS, -1);
  }

  @Operation
  public long liveRequests() {
    return counters.read().ofWorker().liveRequests();
  }

  @Test
  void snapshotIsExactAndNeverBlocks() {
    new ModelCheckingOptions()
        .iterations(3)
        .invocationsPerIteration(60)
        .threads(3)
        .actorsPerThread(2)
        .actorsBefore(0)
        .actorsAfter(1)
        // The loop over the counters must not be taken for a spin.
        .loopIterationsBeforeThreadSwitch(2 * Counter.values().length)
        .checkObstructionFreedom(true)
        .check(CountersLincheckTest.class);
  }
}
