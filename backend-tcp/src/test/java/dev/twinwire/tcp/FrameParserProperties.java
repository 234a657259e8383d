package dev.twinwire.tcp;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.SplittableRandom;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.Size;

class FrameParserProperties {
  private static final HexFormat HEX = HexFormat.of();

  /** A frame, in hexadecimal. */
  record Sample(String header, String payload) {}

  /** The frames that ended, and the complaint if there was one. */
  record Outcome(List<Sample> frames, String violation) {}

  @Provide
  Arbitrary<List<Sample>> frames() {
    return Combinators.combine(
            Arbitraries.of(FrameType.class),
            Arbitraries.integers().between(0, 300),
            Arbitraries.longs())
        .as(FrameParserProperties::sample)
        .list()
        .ofMaxSize(12);
  }

  private static Sample sample(FrameType type, int length, long seed) {
    SplittableRandom random = new SplittableRandom(seed);
    Frame frame =
        new Frame()
            .start(type, Math.min(length, type.maxLength))
            .sequence(random.nextInt())
            .acknowledged(random.nextInt())
            .target(random.nextLong(), random.nextInt())
            .operands(random.nextLong(), random.nextLong());
    byte[] payload = new byte[type == FrameType.READ ? 0 : frame.length()];
    random.nextBytes(payload);
    return new Sample(HEX.formatHex(frame.toBytes()), HEX.formatHex(payload));
  }

  @Property(seed = "1", tries = 500)
  void framesComeOutAsTheyWentInHoweverTheStreamIsSplit(
      @ForAll("frames") List<Sample> frames, @ForAll @IntRange(min = 1, max = 200) int piece) {
    assertThat(parse(encode(frames), piece)).isEqualTo(new Outcome(frames, null));
  }

  @Property(seed = "2", tries = 500)
  void aCutStreamGivesExactlyTheFramesThatWereWhole(
      @ForAll("frames") List<Sample> frames, @ForAll @IntRange(max = 4000) int position) {
    byte[] stream = encode(frames);
    int cut = position % (stream.length + 1);
    List<Sample> whole = new ArrayList<>(frames);
    while (!whole.isEmpty() && encode(whole).length > cut) {
      whole.removeLast();
    }

    assertThat(parse(Arrays.copyOf(stream, cut), 64)).isEqualTo(new Outcome(whole, null));
  }

  @Property(seed = "3", tries = 2000)
  void aDamagedStreamIsParsedOrRefusedAlikeHoweverItIsSplit(
      @ForAll("frames") List<Sample> frames,
      @ForAll @Size(min = 1, max = 4) List<@IntRange(max = 1 << 20) Integer> damage,
      @ForAll @IntRange(min = 1, max = 50) int piece) {
    byte[] stream = encode(frames);
    for (int each : damage) {
      stream[(each >> 3) % stream.length] ^= (byte) (1 << (each & 7));
    }

    Outcome outcome = parse(stream, piece);

    assertThat(outcome).isEqualTo(parse(stream, stream.length));
    if (!outcome.frames().isEmpty()) {
      assertThat(stream).startsWith(encode(outcome.frames()));
    }
  }

  @Property(seed = "4", tries = 500)
  void noLengthBeyondItsTypesLimitGetsThrough(@ForAll FrameType type, @ForAll int length) {
    byte[] header = new Frame().start(type, length).toBytes();

    Outcome outcome = parse(encode(List.of(new Sample(HEX.formatHex(header), ""))), 5);

    assertThat(outcome.violation() != null).isEqualTo(length < 0 || length > type.maxLength);
  }

  private static byte[] encode(List<Sample> frames) {
    ByteArrayOutputStream stream = new ByteArrayOutputStream();
    stream.writeBytes(Handshake.MAGIC.getBytes(StandardCharsets.US_ASCII));
    stream.write(Handshake.VERSION);
    frames.forEach(frame -> stream.writeBytes(HEX.parseHex(frame.header() + frame.payload())));
    return stream.toByteArray();
  }

  private static Outcome parse(byte[] stream, int piece) {
    Collector collector = new Collector();
    FrameParser parser = new FrameParser(collector);
    try {
      for (int at = 0; at < stream.length; at += piece) {
        int length = Math.min(piece, stream.length - at);
        parser.feed(MemorySegment.ofArray(stream).asSlice(at, length), length);
      }
      return new Outcome(collector.frames, null);
    } catch (WireException e) {
      return new Outcome(collector.frames, e.getMessage());
    }
  }

  private static final class Collector implements FrameParser.Sink {
    final List<Sample> frames = new ArrayList<>();
    private final StringBuilder payload = new StringBuilder();

    @Override
    public void frameBegan(Frame frame) {
      payload.setLength(0);
    }

    @Override
    public void payload(MemorySegment from, long at, int bytes) {
      HEX.formatHex(payload, from.asSlice(at, bytes).toArray(ValueLayout.JAVA_BYTE));
    }

    @Override
    public void frameEnded(Frame frame) {
      frames.add(new Sample(HEX.formatHex(frame.toBytes()), payload.toString()));
    }
  }
}
