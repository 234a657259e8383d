package dev.twinwire.benchmarks;

import dev.twinwire.Endpoint;
import dev.twinwire.Settings;
import java.lang.foreign.MemorySegment;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.TearDown;

/** What the library itself spends on sending and receiving a message of 8 bytes. */
@SuppressWarnings("NullAway.Init") // JMH calls the set-up.
public class CoreCost extends Defaults {
  private static final long TAG = 7;
  private static final int BURST = 64;

  private Loopback loop;
  private Endpoint endpoint;
  private MemorySegment from;
  private MemorySegment to;

  @Setup
  public void open() {
    loop = new Loopback(Settings.defaults(), 1);
    endpoint = loop.endpoints[0];
    from = loop.allocate(Long.BYTES);
    to = loop.allocate(Long.BYTES);
  }

  @TearDown
  public void close() {
    loop.close();
  }

  /** One at a time, the receive first. */
  @Benchmark
  public void expected() {
    loop.transfer(endpoint, TAG, from, to);
  }

  /** One at a time, with the message waiting for its receive. */
  @Benchmark
  public void unexpected() {
    endpoint.send(TAG, from, loop);
    loop.complete(1);
    loop.worker.receive(TAG, to, loop);
    loop.complete(1);
  }

  /** Many at a time, so that they share packets. */
  @Benchmark
  @OperationsPerInvocation(BURST)
  public void burst() {
    for (int i = 0; i < BURST; i++) {
      loop.worker.receive(TAG, to, loop);
      endpoint.send(TAG, from, loop);
    }
    loop.complete(2 * BURST);
  }
}
