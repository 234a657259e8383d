package dev.twinwire.properties.workers;

import static dev.twinwire.properties.run.Samples.between;
import static dev.twinwire.properties.run.Samples.oneIn;
import static dev.twinwire.properties.run.Samples.picks;
import static net.jqwik.api.Combinators.combine;

import dev.twinwire.Settings;
import dev.twinwire.properties.run.OnAnyBackend;
import dev.twinwire.properties.run.Run;
import dev.twinwire.properties.run.Samples;
import java.util.List;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.Tuple;
import net.jqwik.api.lifecycle.AddLifecycleHook;

/** {@code allocator}: the pools of two workers in one process, beside {@link AllocatorModel}. */
@AddLifecycleHook(OnAnyBackend.class)
public final class AllocatorProperties {
  /** The size of the {@code big-buffer-reuse} scenario's buffer. */
  static final int BIG = 44_444_444;

  private static final int MIB = 1 << 20;

  record Setup(int maxRegionBytes, boolean isolation, int schedule) {}

  sealed interface Step {}

  /** A buffer, or memory of the worker's arena. Of a large one only samples move, unless whole. */
  record Allocate(int worker, int bytes, boolean arena, boolean whole) implements Step {}

  /** Frees a buffer, and has its worker allocate as much again. */
  record Replace(int pick) implements Step {}

  record Free(int pick) implements Step {}

  /** Frees a buffer that is being sent, and allocates as much again before the send has ended. */
  record FreeInFlight(int pick) implements Step {}

  /** A slab goes back at the second trim that finds it idle. */
  record Trim(int worker, int times) implements Step {}

  @Property(tries = 100)
  void aPeerReachesEveryLiveBufferAndIdleSlabsGoBack(
      @ForAll("setups") Setup setup, @ForAll("steps") List<Step> steps, Run run) {
    Settings.Builder settings =
        Settings.builder()
            // Nothing is copied, so that even one byte moves through its buffer's key.
            .eagerBytes(0)
            .zeroCopyReceives(true)
            .pinLimitBytes(AllocatorModel.PIN_LIMIT)
            .sharedReceiveBuffers(8)
            .maxEndpoints(4)
            .maxRegionBytes(setup.maxRegionBytes())
            .isolation(setup.isolation());
    Pair.run(run, setup, settings, pair -> new AllocatorModel(pair, run).run(steps));
  }

  @Provide
  Arbitrary<Setup> setups() {
    return combine(Arbitraries.of(256 * MIB, 16 * MIB, MIB / 2), oneIn(5), picks()).as(Setup::new);
  }

  @Provide
  Arbitrary<List<Step>> steps() {
    Arbitrary<Integer> bytes =
        Arbitraries.frequencyOf(
            Tuple.of(3, between(1, 130)),
            Tuple.of(8, combine(between(1, 20), between(-1, 1)).as((bits, by) -> (1 << bits) + by)),
            Tuple.of(2, between(MIB, 3 * MIB)),
            Tuple.of(1, between(BIG - 1, BIG + 5_000)));
    return Samples.steps(
        20,
        Arbitraries.<Step>frequencyOf(
            Tuple.of(6, combine(between(0, 1), bytes, oneIn(4), oneIn(10)).as(Allocate::new)),
            Tuple.of(2, picks().map(Replace::new)),
            Tuple.of(2, picks().map(Free::new)),
            Tuple.of(1, picks().map(FreeInFlight::new)),
            Tuple.of(3, combine(between(0, 1), between(1, 2)).as(Trim::new))));
  }
}
