package dev.twinwire.shm;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.twinwire.spi.CompletionQueue;
import dev.twinwire.spi.Device;
import dev.twinwire.spi.Domain;
import dev.twinwire.spi.Event;
import dev.twinwire.spi.QueuePair;
import dev.twinwire.spi.QueuePairSpec;
import dev.twinwire.spi.WorkRequest;
import dev.twinwire.tcp.pipe.Listener;
import java.io.IOException;
import java.io.InputStream;
import java.lang.foreign.Arena;
import java.net.InetAddress;
import java.nio.charset.StandardCharsets;
import java.util.HexFormat;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Holds the names and the memory to version 1, which later releases must keep. */
@OnLinux
class FormatTest {
  private static final HexFormat HEX = HexFormat.of();

  @Test
  void listenersHaveTheNamesOfVersionOne() {
    assertThat(Names.ofListener(InetAddress.ofLiteral("127.0.0.1"), 7471))
        .isEqualTo("twinwire-shm/7f000001/7471");
    assertThat(Meeting.MAGIC + Meeting.VERSION).isEqualTo("TWINSHM\1");
  }

  @Test
  void aConversationLeavesTheBytesOfVersionOne() throws IOException {
    try (Side side = new Side();
        Arena arena = Arena.ofConfined();
        Device device = new ShmProvider().create().open(null);
        CompletionQueue completions = device.createCompletionQueue(4);
        Domain domain = device.createDomain();
        QueuePair queuePair =
            domain.createQueuePair(
                QueuePairSpec.builder(completions).sendDepth(4).inlineBytes(8).build())) {
      Listener listener = side.listen(0, 1);
      queuePair.connect(side.addressOf(listener), new byte[] {1, 2});
      ShmPipe pipe = side.accept(listener);
      byte[] accept = HEX.parseHex("5457494e54435001" + "02" + "00".repeat(15));
      Side.write(pipe, accept, 0, accept.length);
      assertThat(device.pollEvent(System.nanoTime())).isInstanceOf(Event.Established.class);
      WorkRequest send = new WorkRequest(1).send(1).inline(arena.allocateFrom("hi"), 0, 2);
      queuePair.post(new WorkRequest[] {send, send}, 2);
      Side.write(pipe, new byte[] {4}, 0, 1);
      pipe.askForDoorbell();
      pipe.claim(2000);
      pipe.memory().set(JAVA_BYTE, pipe.claimedAt(), (byte) 0x77);
      pipe.commit();

      assertThat(pipe.memory().byteSize()).isEqualTo(589_824);
      assertThat(golden())
          .isNotEmpty()
          .allSatisfy(line -> {
            String[] words = line.split(" +", 2);
            String expected = words[1].replace(" ", "");
            byte[] found =
                pipe.memory()
                    .asSlice(Long.parseLong(words[0]), expected.length() / 2)
                    .toArray(JAVA_BYTE);
            assertThat(HEX.formatHex(found)).isEqualTo(expected);
          });
    }
  }

  private static List<String> golden() throws IOException {
    try (InputStream in = FormatTest.class.getResourceAsStream("/rings-v1.txt")) {
      return new String(in.readAllBytes(), StandardCharsets.UTF_8)
          .lines()
          .filter(line -> !line.startsWith("#"))
          .toList();
    }
  }
}
