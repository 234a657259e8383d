package dev.twinwire.benchmarks;

import dev.twinwire.Settings;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.stream.Stream;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.TearDown;

/** One long message between a single buffer and many segments of 64 bytes. */
@SuppressWarnings("NullAway.Init") // JMH calls the set-up.
public class Parts extends Defaults {
  private static final int PART_BYTES = 64;

  @Param({"4000", "40000"})
  public int count;

  @Param({"true", "false"})
  public boolean pooled;

  private Loopback loop;
  private MemorySegment whole;
  private List<MemorySegment> parts;

  @Setup
  public void open() {
    loop = new Loopback(Settings.defaults(), 1);
    whole = loop.allocate((long) count * PART_BYTES);
    parts =
        Stream.generate(() ->
                pooled ? loop.allocate(PART_BYTES) : MemorySegment.ofArray(new byte[PART_BYTES]))
            .limit(count)
            .toList();
  }

  @TearDown
  public void close() {
    loop.close();
  }

  @Benchmark
  public void scatter() {
    loop.worker.receive(0, -1, parts, loop);
    loop.endpoints[0].send(0, whole, loop);
    loop.complete(2);
  }

  @Benchmark
  public void gather() {
    loop.worker.receive(0, whole, loop);
    loop.endpoints[0].send(0, parts, loop);
    loop.complete(2);
  }
}
