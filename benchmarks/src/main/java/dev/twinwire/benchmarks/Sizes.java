package dev.twinwire.benchmarks;

import dev.twinwire.Settings;
import java.lang.foreign.MemorySegment;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.TearDown;

/** A send and receive between pool buffers, on both sides of each change of protocol. */
@SuppressWarnings("NullAway.Init") // JMH calls the set-up.
public class Sizes extends Defaults {
  @Param({"8", "512", "8000", "8193", "32768", "32769", "1048576", "1048577", "67108864"})
  public int count;

  private Loopback loop;
  private MemorySegment from;
  private MemorySegment to;

  @Setup
  public void open() {
    loop = new Loopback(Settings.defaults(), 1);
    from = loop.allocate(count);
    to = loop.allocate(count);
  }

  @TearDown
  public void close() {
    loop.close();
  }

  @Benchmark
  public void bytes() {
    loop.transfer(loop.endpoints[0], 0, from, to);
  }
}
