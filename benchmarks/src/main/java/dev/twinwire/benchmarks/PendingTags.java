package dev.twinwire.benchmarks;

import dev.twinwire.Settings;
import java.lang.foreign.MemorySegment;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.TearDown;

/** A send and receive of 8 bytes, while many receives, or many messages, wait under other tags. */
@SuppressWarnings("NullAway.Init") // JMH calls the set-up.
public class PendingTags extends Defaults {
  /** What waits. */
  public enum Waiting {
    RECEIVES,
    MESSAGES
  }

  @Param({"100", "1000", "10000", "100000"})
  public int count;

  @Param public Waiting waiting;

  private Loopback loop;
  private Shuffled tags;
  private MemorySegment from;
  private MemorySegment to;

  @Setup
  public void open() {
    Settings roomy =
        Settings.builder().maxUnexpectedMessages(1 << 18).endpointUnexpectedBytes(2 << 20).build();
    loop = new Loopback(roomy, 1);
    tags = new Shuffled(count);
    from = loop.allocate(Long.BYTES);
    to = loop.allocate(Long.BYTES);
    for (int tag = 0; tag < count; tag++) {
      if (waiting == Waiting.RECEIVES) {
        loop.worker.receive(tag, to, loop);
      } else {
        loop.endpoints[0].send(tag, from, loop);
        loop.complete(1);
      }
    }
  }

  @TearDown
  public void close() {
    loop.close();
  }

  /** Matches what waits under one tag, and leaves its like in its place. */
  @Benchmark
  public void replaceOne() {
    loop.transfer(loop.endpoints[0], tags.next(), from, to);
  }
}
