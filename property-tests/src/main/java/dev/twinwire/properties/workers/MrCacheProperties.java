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

/** {@code mr-cache}: transfers from and into users' memory, beside {@link MrCacheModel}. */
@AddLifecycleHook(OnAnyBackend.class)
public final class MrCacheProperties {
  static final int PACKET_BYTES = 512;
  private static final int UNIT = 4096;

  record Setup(
      List<UserMemory.Kind> memories,
      int cacheEntries,
      int cacheBytes,
      boolean cacheRawMemory,
      int schedule) {}

  /** Part of one of the memories; always long enough to be registered. */
  record Range(int memory, int offset, int bytes) {}

  enum Operation {
    SEND,
    RECEIVE,
    WRITE,
    READ
  }

  sealed interface Step {}

  /** Runs to its end, so that its hit or miss can be told from those of others. */
  record Transfer(Operation operation, Range range) implements Step {}

  /** Stays in flight, and so keeps its entry in use, until a step needs it to have ended. */
  record Start(Operation operation, Range range) implements Step {}

  /** Sends a range several times over, which the cache is there to make cheap. */
  record Repeat(Range range) implements Step {}

  record Overwrite(Range range) implements Step {}

  /** Frees a memory and maps it anew, which the host mostly does at the same address. */
  record Remap(int memory) implements Step {}

  /** Another thread invalidates while the worker stands still. */
  record Invalidate(Range range) implements Step {}

  /** Another thread invalidates again and again while the worker sends the range. */
  record InvalidateMeanwhile(Range range) implements Step {}

  record Sweep() implements Step {}

  @Property(tries = 100)
  void theDeviceMovesTheCurrentBytes(
      @ForAll("setups") Setup setup, @ForAll("steps") List<Step> steps, Run run) {
    Settings.Builder settings =
        Settings.builder()
            .packetBytes(PACKET_BYTES)
            .eagerBytes(PACKET_BYTES)
            .maxEndpoints(4)
            .zeroCopyReceives(true)
            .cacheEntries(setup.cacheEntries())
            .cacheBytes(setup.cacheBytes())
            .cacheRawMemory(setup.cacheRawMemory());
    Pair.run(
        run,
        setup,
        settings,
        pair -> {
          try (MrCacheModel model = new MrCacheModel(pair, run, setup)) {
            model.run(steps);
          }
        });
  }

  @Provide
  Arbitrary<Setup> setups() {
    return combine(
            Arbitraries.of(UserMemory.Kind.class).list().ofMinSize(1).ofMaxSize(3),
            Arbitraries.of(64, 4, 2, 1),
            Arbitraries.of(4 << 20, 16 * UNIT, 6 * UNIT),
            oneIn(2),
            picks())
        .as(Setup::new);
  }

  @Provide
  Arbitrary<List<Step>> steps() {
    // Few places, on and beside the edges of pages, so that ranges repeat, nest and overlap.
    Arbitrary<Integer> offset = combine(between(0, 5), between(0, 1)).as((n, by) -> n * UNIT + by);
    Arbitrary<Integer> bytes = Arbitraries.of(PACKET_BYTES + 1, UNIT, UNIT + 1, 3 * UNIT, 6 * UNIT);
    Arbitrary<Range> range = combine(picks(), offset, bytes).as(Range::new);
    Arbitrary<Operation> operation = Arbitraries.of(Operation.class);
    return Samples.steps(
        50,
        Arbitraries.<Step>frequencyOf(
            Tuple.of(8, combine(operation, range).as(Transfer::new)),
            Tuple.of(6, combine(operation, range).as(Start::new)),
            Tuple.of(1, range.map(Repeat::new)),
            Tuple.of(1, range.map(Overwrite::new)),
            Tuple.of(2, picks().map(Remap::new)),
            Tuple.of(2, range.map(Invalidate::new)),
            Tuple.of(1, range.map(InvalidateMeanwhile::new)),
            Tuple.of(1, Arbitraries.just(new Sweep()))));
  }
}
