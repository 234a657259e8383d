package dev.twinwire.core.cache;

import java.lang.foreign.MemorySegment;
import org.jetbrains.lincheck.datastructures.IntGen;
import org.jetbrains.lincheck.datastructures.ModelCheckingOptions;
import org.jetbrains.lincheck.datastructures.Operation;
import org.jetbrains.lincheck.datastructures.Param;
import org.junit.jupiter.api.Test;

/** The door for invalidations is linearizable, and no thread in it can hold up another. */
public class InvalidationsLincheckTest {
  private static final MemorySegment[] RANGES = {
    MemorySegment.ofAddress(1), MemorySegment.ofAddress(2), MemorySegment.ofAddress(3)
  };

  private final Invalidations invalidations = new Invalidations();

  @Operation
  public void offer(@Param(gen = IntGen.class, conf = "0:2") int range) {
    invalidations.offer(RANGES[range]);
  }

  @Operation(nonParallelGroup = "worker")
  public long takeAll() {
    long digits = 0;
    for (var range = invalidations.takeAll(); range != null; range = range.below()) {
      digits = digits * 10 + range.start();
    }
    return digits;
  }

  @Test
  void offerThatHasReturnedIsTakenOnceAndNeverBlocks() {
    new ModelCheckingOptions()
        .iterations(3)
        .invocationsPerIteration(60)
        .threads(3)
        .actorsPerThread(2)
        .actorsBefore(0)
        .actorsAfter(1)
        .checkObstructionFreedom(true)
        .check(InvalidationsLincheckTest.class);
  }
}
