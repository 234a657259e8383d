package dev.twinwire.tcp;

import static dev.twinwire.tcp.Node.post;
import static dev.twinwire.tcp.Node.request;
import static org.assertj.core.api.Assertions.assertThat;

import dev.twinwire.spi.QueuePair;
import dev.twinwire.spi.WorkRequest;
import java.io.IOException;
import java.io.InputStream;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.charset.StandardCharsets;
import java.util.HexFormat;
import java.util.stream.Collectors;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/**
 * Holds what two real devices say to each other against a golden file. If this fails, released
 * versions no longer understand this one: raise {@link Handshake#VERSION} along with the file.
 */
class WireFormatTest {
  /** Keys are random, so this one stands for the real one in the file. */
  private static final String KEY = "KKKKKKKK";

  @AutoClose private final Rig rig = new Rig();
  private final StringBuilder transcript = new StringBuilder();
  private String keyOnTheWire = KEY;

  @Test
  void aConversationMatchesTheGoldenFile() throws IOException {
    rig.relay.toServer().startRecording();
    rig.relay.toClient().startRecording();
    Rig.Pair pair = rig.connect(rig.relay.address(), spec -> spec.rnrRetries(0), spec -> spec);
    note("handshake");
    Node.Memory remote = rig.b.register(Arena.ofAuto().allocate(8, 4096));
    Node.Memory local = rig.a.zeros(8);
    long address = remote.region().address();
    int key = remote.region().remoteKey();
    keyOnTheWire = HexFormat.of().toHexDigits(Integer.reverseBytes(key));
    MemorySegment text = Arena.ofAuto().allocateFrom("twinwire");
    Node.receive(pair.b(), 0, remote);

    exchange(
        "send with immediate",
        pair.a(),
        request().send(0).inline(text, 0, 4).withImmediate(0x01020304));
    exchange("write", pair.a(), request().write(0, address, key).inline(text, 0, 8));
    exchange("read", pair.a(), remote.readInto(0, local));
    remote.segment().set(ValueLayout.JAVA_LONG, 0, 5);
    exchange(
        "compare and swap", pair.a(), local.addTo(request().compareAndSwap(0, address, key, 5, 6)));
    exchange("fetch and add", pair.a(), local.addTo(request().fetchAndAdd(0, address, key, 7)));
    exchange("probe", pair.a(), request().probe(0));
    exchange("send without a receive", pair.a(), request().send(0));

    assertThat(transcript.toString()).isEqualTo(golden("conversation.txt"));
  }

  @Test
  void refusalsMatchTheGoldenFile() throws IOException {
    Rig.Pair pair = rig.connectThroughRelay();
    rig.relay.toServer().startRecording();
    rig.relay.toClient().startRecording();
    exchange("read with a wrong key", pair.a(), rig.a.zeros(8).addTo(request().read(0, 0x1000, 0)));
    transcript.append("# rejection\n< ");
    transcript.append(
        HexFormat.of().formatHex(Handshake.encode(FrameType.REJECT, new byte[] {'n', 'o'})));

    assertThat(transcript + "\n").isEqualTo(golden("refusals.txt"));
  }

  private void exchange(String title, QueuePair from, WorkRequest request) {
    post(from, request);
    rig.untilDone(rig.a, rig.a.done.size() + 1);
    note(title);
  }

  private void note(String title) {
    transcript.append(
        "# %s\n> %s\n< %s\n"
            .formatted(title, hex(rig.relay.toServer()), hex(rig.relay.toClient()))
            .replace(keyOnTheWire, KEY));
  }

  private static String hex(Relay.Stream stream) {
    return HexFormat.of().formatHex(stream.takeRecord());
  }

  /** The files have spaces between fields, for the reader. */
  private static String golden(String name) throws IOException {
    try (InputStream in =
        WireFormatTest.class.getResourceAsStream("/wire-v" + Handshake.VERSION + "/" + name)) {
      return new String(in.readAllBytes(), StandardCharsets.UTF_8)
          .lines()
          .map(line ->
              line.startsWith("#")
                  ? line
                  : line.substring(0, 2) + line.substring(2).replace(" ", ""))
          .collect(Collectors.joining("\n", "", "\n"));
    }
  }
}
