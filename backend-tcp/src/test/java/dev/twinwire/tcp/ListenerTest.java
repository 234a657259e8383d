package dev.twinwire.tcp;

import static dev.twinwire.tcp.Node.post;
import static dev.twinwire.tcp.Node.request;
import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;

import dev.twinwire.spi.Event;
import dev.twinwire.spi.QueuePair;
import dev.twinwire.spi.WorkStatus;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Clients that do not keep to the protocol cost their own connection and nothing else. */
class ListenerTest {
  private static final byte[] HELLO = Handshake.encode(FrameType.CONNECT, new byte[0]);
  private static final byte[] PREAMBLE = Arrays.copyOf(HELLO, Handshake.PREAMBLE_BYTES);

  @AutoClose private final Rig rig = new Rig();
  private final Rig.Pair bystander = rig.connect();
  private final List<SocketChannel> clients = new ArrayList<>();

  @AfterEach
  void othersAreStillServed() {
    clients.forEach(Sockets::close);
    rig.a.done.clear();
    post(bystander.a(), request().probe(1));
    post(rig.connect().a(), request().probe(2));
    rig.untilDone(rig.a, 2);
    assertThat(rig.a.statuses()).containsOnly(WorkStatus.SUCCESS);
  }

  static Stream<Named<byte[]>> badOpenings() {
    byte[] noise = new byte[4096];
    new SplittableRandom(1).nextBytes(noise);
    return Stream.of(
        Named.of("noise", noise),
        Named.of("HTTP", "GET / HTTP/1.1\r\nHost: localhost\r\n\r\n".getBytes(US_ASCII)),
        Named.of("one wrong byte", new byte[] {'x'}),
        Named.of(
            "a huge length", join(PREAMBLE, frame(FrameType.CONNECT, Integer.MAX_VALUE).toBytes())),
        Named.of("a negative length", join(PREAMBLE, frame(FrameType.CONNECT, -1).toBytes())),
        Named.of(
            "work before the handshake", join(PREAMBLE, frame(FrameType.SEND, 1 << 30).toBytes())));
  }

  @ParameterizedTest
  @MethodSource("badOpenings")
  void aBadOpeningIsDroppedWithoutAWord(byte[] opening) throws IOException {
    assertThat(untilClosed(client(opening))).isEmpty();
    assertThat(rig.b.events).isEmpty();
  }

  @Test
  void aClientOfAnotherVersionIsToldOurs() throws IOException {
    byte[] hello = HELLO.clone();
    hello[Handshake.PREAMBLE_BYTES - 1] = 9;

    assertThat(untilClosed(client(hello))).startsWith(PREAMBLE);
    assertThat(rig.b.events).isEmpty();
  }

  @Test
  void connectingToAnotherVersionNamesBoth() throws IOException {
    try (ServerSocketChannel server = ServerSocketChannel.open()) {
      server.bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
      rig.a
          .queuePair(spec -> spec)
          .connect((InetSocketAddress) server.getLocalAddress(), new byte[0]);
      try (SocketChannel accepted = server.accept()) {
        accepted.write(ByteBuffer.wrap("TWINTCP\11".getBytes(US_ASCII)));

        assertThat(rig.take(rig.a, Event.Unreachable.class).cause())
            .contains("version 9", "version 1");
      }
    }
  }

  @Test
  void aClientThatSaysNothingOrTooLittleIsDroppedAfterFiveSeconds() throws IOException {
    SocketChannel silent = client(new byte[0]);
    SocketChannel slow = client(new byte[0]);
    for (int second = 0; second < 3; second++) {
      slow.write(ByteBuffer.wrap(HELLO, second, 1));
      rig.elapse(Duration.ofSeconds(1));
    }
    assertThat(List.of(silent, slow)).noneMatch(ListenerTest::isClosed);

    rig.elapse(Duration.ofMillis(2100));
    assertThat(List.of(silent, slow)).allMatch(ListenerTest::isClosed);
  }

  @Test
  void aCrowdOfSilentClientsLosesItsOldest() throws IOException {
    for (int i = 0; i <= TcpAcceptor.MAX_STRANGERS; i++) {
      client(new byte[0]);
    }
    untilClosed(clients.getFirst());

    assertThat(clients.stream().filter(ListenerTest::isClosed)).hasSize(1);
  }

  static Stream<Named<Frame>> badFrames() {
    return Stream.of(
        Named.of("a second handshake", frame(FrameType.CONNECT, 0)),
        Named.of("an acknowledgement of nothing", frame(FrameType.ACK, 0).acknowledged(1)),
        Named.of("a request out of order", frame(FrameType.PROBE, 0).sequence(5)),
        Named.of("data that nobody asked for", frame(FrameType.READ_DATA, 8)),
        Named.of("a result that nobody asked for", frame(FrameType.ATOMIC_DATA, 0)),
        Named.of("a refusal of nothing", frame(FrameType.REFUSED, 0).refusal(Refusal.ACCESS)),
        Named.of("a retry of nothing", frame(FrameType.NOT_READY, 0)),
        Named.of("a huge send", frame(FrameType.SEND, Integer.MAX_VALUE)));
  }

  @ParameterizedTest
  @MethodSource("badFrames")
  void aBadFrameOnAnOpenConnectionEndsIt(Frame frame) throws IOException {
    SocketChannel client = client(HELLO);
    QueuePair queuePair = rig.b.queuePair(spec -> spec);
    Node.receive(queuePair, 1, rig.b.zeros(8));
    rig.take(rig.b, Event.ConnectRequested.class).request().accept(queuePair, new byte[0]);
    client.write(ByteBuffer.wrap(join(frame(FrameType.ACK, 0).toBytes(), frame.toBytes())));

    untilClosed(client);
    rig.untilDone(rig.b, 1);

    assertThat(rig.take(rig.b, Event.QueuePairFailed.class).cause()).contains("broke the protocol");
    assertThat(rig.b.take(Event.Disconnected.class).queuePair()).isEqualTo(queuePair.number());
    assertThat(rig.b.statuses()).containsExactly(WorkStatus.FLUSHED);
    rig.b.take(Event.Established.class);
  }

  private static Frame frame(FrameType type, int length) {
    return new Frame().start(type, length);
  }

  private static byte[] join(byte[] first, byte[] second) {
    return ByteBuffer.allocate(first.length + second.length).put(first).put(second).array();
  }

  private SocketChannel client(byte[] opening) throws IOException {
    SocketChannel client = SocketChannel.open(rig.acceptor.address());
    clients.add(client);
    client.write(ByteBuffer.wrap(opening));
    Sockets.configure(client);
    return client;
  }

  private byte[] untilClosed(SocketChannel client) {
    ByteBuffer answer = ByteBuffer.allocate(1024);
    rig.until(() -> reachesEnd(client, answer));
    return Arrays.copyOf(answer.array(), answer.position());
  }

  private static boolean isClosed(SocketChannel client) {
    return reachesEnd(client, ByteBuffer.allocate(1));
  }

  private static boolean reachesEnd(SocketChannel client, ByteBuffer into) {
    try {
      return client.read(into) < 0;
    } catch (IOException reset) {
      return true;
    }
  }
}
