package dev.twinwire.verbs;

import dev.twinwire.benchmarks.Defaults;
import dev.twinwire.spi.Host;
import dev.twinwire.spi.Mapping;
import dev.twinwire.spi.WorkCompletion;
import dev.twinwire.spi.WorkRequest;
import java.lang.foreign.Arena;
import org.jspecify.annotations.NullMarked;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.TearDown;

/**
 * The Java side of a post and of a poll, without the driver's call. It lives in the backend's
 * package to reach classes that are no part of any API.
 */
@NullMarked
@SuppressWarnings("NullAway.Init") // JMH calls the set-up.
public class VerbsCodec extends Defaults {
  private static final int PACKET_BYTES = 40;

  private final SendRules rules = new SendRules(2, 256, 1L << 30);
  private final WorkRequest request = new WorkRequest(2);
  private final WorkCompletion completion = new WorkCompletion();
  private Mapping packet;
  private Arena arena;
  private SendEncoder encoder;
  private CompletionDecoder decoder;
  private long id;

  @Setup
  @SuppressWarnings("MustBeClosedChecker") // Closed in the tear-down.
  public void open() {
    packet = Host.system().map(PACKET_BYTES);
    arena = Arena.ofConfined();
    encoder = new SendEncoder(arena);
    decoder = new CompletionDecoder(arena);
  }

  @TearDown
  public void close() {
    arena.close();
    packet.close();
  }

  /** Describes, checks and encodes an inline send, as for a message of 8 bytes. */
  @Benchmark
  public void buildInlineSend() {
    build(request.send(id++).inline(packet.segment(), 0, PACKET_BYTES));
  }

  /** The same for a write from registered memory. */
  @Benchmark
  public void buildWrite() {
    build(request.write(id++, 1L << 40, 2).add(1L << 41, 1 << 20, 3));
  }

  @Benchmark
  public boolean decodeCompletion() {
    return decoder.decode((int) id++ & (CompletionDecoder.CAPACITY - 1), completion);
  }

  private void build(WorkRequest work) {
    String objection = rules.objection(work);
    if (objection != null) {
      throw new IllegalStateException(objection);
    }
    encoder.encode(0, work);
  }
}
