package dev.twinwire.core.wire;

import static org.assertj.core.api.Assertions.assertThat;

import dev.twinwire.Right;
import dev.twinwire.core.onesided.Descriptor;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.lang.reflect.Proxy;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;

/**
 * Version 1 as released. The golden file never changes; a new format gets a new version and file.
 */
class GoldenFramesTest {
  private static final Path GOLDEN = Path.of("src/test/resources/wire-v1.txt");
  private static final Path EXTENSIONS = Path.of("src/test/resources/wire-v1-extensions.txt");
  private static final Path STREAMS = Path.of("src/test/resources/wire-v1-streams.txt");
  private static final HexFormat HEX = HexFormat.of();
  private static final Greeting GREETING =
      new Greeting(32, 8192, 4096, 16_384, 7, 0x1122334455667788L, 9);

  @Test
  void everythingIsWrittenAsReleased() throws IOException {
    Map<String, byte[]> written = new LinkedHashMap<>();
    written.put("greeting", GREETING.toBytes());
    written.put("rejection", Greeting.rejection(Greeting.FULL));
    written.put(
        "descriptor",
        new Descriptor(
                Set.of(Right.READ, Right.ATOMIC),
                1,
                2,
                5000,
                4096,
                new long[] {0x1000, 0x9000},
                new int[] {3, 4})
            .toBytes());
    written.put("credits", packet(writer -> writer.header(Wire.CREDITS_ONLY, 16, 0, 0, -1)));
    written.put(
        "message", packet(writer -> writer.payloadFrame(Wire.MESSAGE, 0x0102030405060708L, 2)));
    written.put("begin", packet(writer -> writer.begin(5, 6, 1L << 32, 7, Wire.CALL, true)));
    written.put("data", packet(writer -> writer.payloadFrame(Wire.DATA, 5, 3)));
    written.put(
        "grant", packet(writer -> writer.grant(5, 4096, 0x7000, -2, Wire.DIRECT | Wire.LAST)));
    written.put("served", packet(writer -> writer.idFrame(Wire.SERVED, 5)));
    written.put("abort", packet(writer -> writer.idFrame(Wire.ABORT, 5)));
    written.put("stop", packet(writer -> writer.idFrame(Wire.STOP, 5)));
    written.put("hello", packet(writer -> writer.hello(new byte[] {1, 2}, 0, 2)));
    written.put("welcome", packet(PacketWriter::welcome));
    written.put("refuse", packet(writer -> writer.refuse(Wire.encode("no", 200))));
    written.put("close", packet(writer -> writer.close(11)));

    assertThat(
            written.entrySet().stream()
                .map(entry -> entry.getKey() + " " + HEX.formatHex(entry.getValue())))
        .containsExactlyElementsOf(Files.readAllLines(GOLDEN));
  }

  @Test
  void everythingReleasedIsRead() throws IOException {
    Map<String, byte[]> golden =
        Files.readAllLines(GOLDEN).stream()
            .map(line -> line.split(" ", 2))
            .collect(Collectors.toMap(words -> words[0], words -> HEX.parseHex(words[1])));

    assertThat(Greeting.parse(golden.get("greeting"))).isEqualTo(GREETING);
    assertThat(Greeting.explainRejection(golden.get("rejection"))).contains("no room");
    Descriptor descriptor = Descriptor.parse(golden.get("descriptor"));
    assertThat(descriptor.rights()).containsExactly(Right.READ, Right.ATOMIC);
    assertThat(
            List.of(descriptor.length(), descriptor.addressAt(4100), (long) descriptor.keyAt(4100)))
        .containsExactly(5000L, 0x9004L, 4L);
    assertThat(read(golden.get("credits"))).containsExactly("onHeader[true, 16, 0, 0, -1]");
    assertThat(read(golden.get("message")))
        .containsExactly("onHeader[false, 1, 2, 3, 4]", "onMessage[72623859790382856, 28, 2]");
    assertThat(
            List.of(
                    "begin", "data", "grant", "served", "abort", "stop", "hello", "welcome",
                    "refuse", "close")
                .stream()
                .map(name -> read(golden.get(name)).getLast()))
        .containsExactly(
            "onBegin[5, 6, 4294967296, 7, 1, true]",
            "onData[5, 28, 3]",
            "onGrant[5, 4096, 28672, -2, 3]",
            "onServed[5]",
            "onAbort[5]",
            "onStop[5]",
            "onHello[true]",
            "onWelcome[]",
            "onRefuse[no]",
            "onClose[11]");
  }

  @Test
  void extensionsAreWrittenAndReadAsReleased() throws IOException {
    Greeting greeting = new Greeting(32, 8192, 4096, 16_384, 7, 0x1122334455667788L, 9, 7);
    MemorySegment error = Wire.encodeError(-2, "no");
    assertThat(Files.readAllLines(EXTENSIONS))
        .containsExactly(
            "greeting " + HEX.formatHex(greeting.toBytes()),
            "cancel " + HEX.formatHex(packet(writer -> writer.idFrame(Wire.CANCEL, 5))),
            "coded-error " + HEX.formatHex(error.toArray(Wire.BYTE)));
    assertThat(Greeting.parse(greeting.toBytes())).isEqualTo(greeting);
    assertThat(Wire.codeOfError(error)).isEqualTo(-2);
    assertThat(read(packet(writer -> writer.idFrame(Wire.CANCEL, 5))).getLast())
        .isEqualTo("onCancel[5]");
    assertThat(Wire.textOfError(error)).isEqualTo("no");
  }

  @Test
  void streamsAreWrittenAndReadAsReleased() throws IOException {
    List<byte[]> packets =
        List.of(
            packet(writer -> writer.payloadFrame(Wire.STREAM_DATA, 5, 3)),
            packet(writer -> writer.begin(5, 8, 4096, 0, Wire.STREAM, false)),
            packet(writer -> writer.idFrame(Wire.STREAM_END, 4104)),
            packet(writer -> writer.idFrame(Wire.STREAM_CREDIT, 32_768)));
    assertThat(Files.readAllLines(STREAMS).stream().map(line -> line.split(" ", 2)[1]))
        .containsExactlyElementsOf(packets.stream().map(HEX::formatHex).toList());
    assertThat(packets.stream().map(packet -> read(packet).getLast()))
        .containsExactly(
            "onStreamData[5, 28, 3]",
            "onBegin[5, 8, 4096, 0, 3, false]",
            "onStreamEnd[4104]",
            "onStreamCredit[32768]");
    assertThat(List.of(Greeting.STREAMS, Wire.STREAM_WINDOW_BYTES, Wire.MOST_PIECES))
        .containsExactly(32, 65_536, 8);
  }

  @Test
  void paddingIsNoExtension() {
    assertThat(Greeting.parse(Arrays.copyOf(GREETING.toBytes(), 56)).extensions()).isZero();
  }

  @Test
  void anotherVersionIsNamed() {
    byte[] greeting = GREETING.toBytes();
    greeting[4] = 2;
    assertThat(Greeting.explainRejection(greeting))
        .isEqualTo("it speaks protocol version 2, and we speak 1");
  }

  @Test
  void textIsCutBetweenCharacters() {
    assertThat(new String(Wire.encode("a€b", 3), StandardCharsets.UTF_8)).isEqualTo("a");
  }

  private static byte[] packet(Consumer<PacketWriter> content) {
    byte[] bytes = new byte[Wire.SMALLEST_PACKET_BYTES];
    PacketWriter writer = new PacketWriter();
    writer.open(MemorySegment.ofArray(bytes), 0, bytes.length);
    writer.header(Wire.REGULAR, 1, 2, 3, 4);
    content.accept(writer);
    return Arrays.copyOf(bytes, writer.length());
  }

  private static List<String> read(byte[] packet) {
    List<String> calls = new ArrayList<>();
    Object sink =
        Proxy.newProxyInstance(
            FrameSink.class.getClassLoader(),
            new Class<?>[] {FrameSink.class},
            (_, method, arguments) -> {
              calls.add(
                  method.getName()
                      + Arrays.stream(arguments == null ? new Object[0] : arguments)
                          .filter(value -> !(value instanceof MemorySegment))
                          .toList());
              return null;
            });
    PacketReader.read(MemorySegment.ofArray(packet), 0, packet.length, (FrameSink) sink);
    return calls;
  }
}
