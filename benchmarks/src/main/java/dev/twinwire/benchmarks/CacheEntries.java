package dev.twinwire.benchmarks;

import dev.twinwire.Settings;
import dev.twinwire.Statistics;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.TearDown;

/**
 * A zero-copy send from one of many arenas, each with its entry in the registration cache. Every
 * message takes the rendezvous, so that it can be short and no copy hides the look-up.
 */
@SuppressWarnings("NullAway.Init") // JMH calls the set-up.
public class CacheEntries extends Defaults {
  private static final int BYTES = 64;

  @Param({"100", "1000", "10000", "100000"})
  public int count;

  private final List<Arena> arenas = new ArrayList<>();
  private Loopback loop;
  private Shuffled order;
  private MemorySegment[] sources;
  private MemorySegment to;

  @Setup
  @SuppressWarnings("MustBeClosedChecker") // Closed in the tear-down.
  public void open() {
    loop = new Loopback(Settings.builder().eagerBytes(0).cacheEntries(count).build(), 1);
    order = new Shuffled(count);
    to = loop.allocate(BYTES);
    sources = new MemorySegment[count];
    for (int i = 0; i < count; i++) {
      arenas.add(Arena.ofConfined());
      sources[i] = arenas.getLast().allocate(BYTES);
      loop.transfer(loop.endpoints[0], 0, sources[i], to);
    }
  }

  @TearDown
  public void close() {
    Statistics seen = loop.worker.statistics();
    loop.close();
    arenas.forEach(Arena::close);
    if (seen.cacheEntries() != count || seen.cacheMisses() != count) {
      throw new IllegalStateException("this did not measure hits in a full cache: " + seen.toMap());
    }
  }

  @Benchmark
  public void hit() {
    loop.transfer(loop.endpoints[0], 0, sources[order.next()], to);
  }
}
