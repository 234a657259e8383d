package dev.twinwire.benchmarks;

import dev.twinwire.Settings;
import java.lang.foreign.MemorySegment;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.TearDown;

/** A send and receive of 8 bytes, on each of many endpoints in turn. */
@SuppressWarnings("NullAway.Init") // JMH calls the set-up.
public class Endpoints extends Defaults {
  @Param({"1", "10", "100", "1000"})
  public int count;

  private Loopback loop;
  private MemorySegment from;
  private MemorySegment to;
  private int next;

  @Setup
  public void open() {
    loop = new Loopback(Settings.defaults(), count);
    from = loop.allocate(Long.BYTES);
    to = loop.allocate(Long.BYTES);
  }

  @TearDown
  public void close() {
    loop.close();
  }

  @Benchmark
  public void inTurn() {
    next = next + 1 == count ? 0 : next + 1;
    loop.transfer(loop.endpoints[next], 0, from, to);
  }
}
