package dev.twinwire.benchmarks;

import dev.twinwire.Settings;
import java.lang.foreign.MemorySegment;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.TearDown;

/** Many masked receives and as many messages, the ones in the reverse order of the others. */
@SuppressWarnings("NullAway.Init") // JMH calls the set-up.
public class MaskedTags extends Defaults {
  private static final long MASK = 0xFFFF_FFFFL;

  @Param({"5000", "50000"})
  public int count;

  private Loopback loop;
  private MemorySegment from;
  private MemorySegment to;

  @Setup
  public void open() {
    Settings roomy =
        Settings.builder().maxUnexpectedMessages(1 << 18).endpointUnexpectedBytes(2 << 20).build();
    loop = new Loopback(roomy, 1);
    from = loop.allocate(Long.BYTES);
    to = loop.allocate(Long.BYTES);
  }

  @TearDown
  public void close() {
    loop.close();
  }

  @Benchmark
  public void receivesFirst() {
    for (int tag = count; tag > 0; tag--) {
      loop.worker.receive(tag, MASK, to, 0, Long.BYTES, loop);
    }
    for (int tag = 1; tag <= count; tag++) {
      loop.endpoints[0].send(tag, from, loop);
      loop.complete(2);
    }
  }

  @Benchmark
  public void messagesFirst() {
    for (int tag = 1; tag <= count; tag++) {
      loop.endpoints[0].send(tag, from, loop);
      loop.complete(1);
    }
    for (int tag = count; tag > 0; tag--) {
      loop.worker.receive(tag, MASK, to, 0, Long.BYTES, loop);
      loop.complete(1);
    }
  }
}
