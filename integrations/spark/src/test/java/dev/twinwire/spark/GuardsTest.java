package dev.twinwire.spark;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.twinwire.Endpoint;
import dev.twinwire.Settings;
import dev.twinwire.SharedEndpoint;
import dev.twinwire.SharedWorker;
import dev.twinwire.Twinwire;
import dev.twinwire.spark.Credentials.Role;
import dev.twinwire.spark.Protocol.Block;
import dev.twinwire.spark.Protocol.Extent;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Who gets blocks, and what a request can reach. */
@Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class GuardsTest {
  private static final String SECRET = "open sesame";
  private static final Credentials MEMBER = new Credentials(Rig.APP, SECRET);

  @TempDir Path folder;
  @AutoClose Rig rig;
  @AutoClose final Twinwire other = Twinwire.open(Settings.builder().backend("tcp").build());
  private byte[] block;

  @BeforeEach
  void makeRig() throws IOException {
    rig = new Rig(folder);
    rig.conf.set("spark.authenticate", "true");
    block = rig.write(0, 100_000);
  }

  @Test
  void memberGetsBlocksAndTheSecretNeverTravels() throws Exception {
    rig.server(SECRET);
    InetSocketAddress server = rig.directory.get(Rig.SERVER);
    try (ExecutorService threads = Executors.newVirtualThreadPerTaskExecutor();
        ServerSocket relay = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      rig.directory.put(Rig.SERVER, (InetSocketAddress) relay.getLocalSocketAddress());
      Transport client = rig.client(SECRET);
      var fetched = Rig.fetchOne(client.newFetcher());
      try (Socket near = relay.accept();
          Socket far = new Socket(server.getAddress(), server.getPort())) {
        Future<String> sent = threads.submit(() -> pass(near, far));
        Future<String> received = threads.submit(() -> pass(far, near));

        assertThat(Rig.bytes(fetched)).isEqualTo(block);
        client.close();
        assertThat(sent.get() + received.get()).contains(Rig.APP).doesNotContain(SECRET);
      }
    }
  }

  /** Passes bytes on until either side has gone, and returns them. */
  private static String pass(Socket from, Socket to) {
    ByteArrayOutputStream seen = new ByteArrayOutputStream();
    byte[] bytes = new byte[8192];
    try (to) {
      for (int count; (count = from.getInputStream().read(bytes)) > 0; ) {
        seen.write(bytes, 0, count);
        to.getOutputStream().write(bytes, 0, count);
      }
    } catch (IOException _) {
      // A reset ends it too.
    }
    return seen.toString(ISO_8859_1);
  }

  @ParameterizedTest
  @CsvSource({
    "open sesame, open barley, the secrets differ",
    "open sesame, , has not proved the secret",
    ", open sesame, refused"
  })
  void secretsMustAgree(String servers, String clients, String reason) {
    rig.server(servers);

    assertThatThrownBy(Rig.fetchOne(rig.client(clients).newFetcher())::join)
        .hasMessageContaining(reason);
    assertThat(rig.locates).hasValue(0);
  }

  @Test
  void readWithoutProofGetsNothing() throws InterruptedException {
    rig.server(SECRET);
    SharedEndpoint stranger = connect();
    call(stranger, Protocol.CHALLENGE, MEMBER.newNonce());

    assertThatThrownBy(() -> stranger.call(Protocol.READ, extent(0, 1, 10)))
        .hasMessageContaining("has not proved the secret");
  }

  @Test
  void proofServesOneConnectionAndAConnectionGetsOneTry() throws InterruptedException {
    rig.server(SECRET);
    byte[] nonce = MEMBER.newNonce();
    SharedEndpoint first = connect();
    byte[] proof =
        MEMBER.proof(Role.CLIENT, Rig.SERVER, nonce, call(first, Protocol.CHALLENGE, nonce));
    call(first, Protocol.PROVE, proof);
    SharedEndpoint second = connect();
    byte[] right =
        MEMBER.proof(Role.CLIENT, Rig.SERVER, nonce, call(second, Protocol.CHALLENGE, nonce));

    assertThatThrownBy(() -> call(second, Protocol.PROVE, proof)).hasMessageContaining("differ");
    assertThatThrownBy(() -> call(second, Protocol.PROVE, right))
        .hasMessageContaining("no challenge is open");
    assertThatThrownBy(() -> call(second, Protocol.CHALLENGE, nonce))
        .hasMessageContaining("one challenge");
    assertThat(first.call(Protocol.READ, extent(0, 1, 10)).byteSize()).isEqualTo(10);
  }

  @Test
  void serverThatEchoesTheClientsProofIsNotBelieved() {
    SharedWorker echo = other.newSharedWorker();
    echo.handle(Protocol.CHALLENGE, call -> call.reply(call.body()));
    echo.handle(Protocol.PROVE, call -> call.reply(call.body()));
    rig.directory.put(Rig.SERVER, echo.listen(0).address());

    assertThatThrownBy(Rig.fetchOne(rig.client(SECRET).newFetcher())::join)
        .hasCauseInstanceOf(SecurityException.class);
  }

  @Test
  void connectionThatProvesNothingIsDropped() throws InterruptedException {
    rig.conf.set("spark.twinwire.connectTimeout", "1s");
    rig.server(SECRET);
    SharedEndpoint stranger = connect();

    await().until(() -> stranger.state() != Endpoint.State.OPEN);
  }

  @ParameterizedTest
  @CsvSource({"app-2, 7", "app-1, 8"})
  void portThatHasPassedToAnotherProcessGivesNoBlocks(String app, String executor) {
    Transport heir = rig.open(Twinwire.open(other.settings()), new Credentials(app, null));
    rig.directory.put(Rig.SERVER, heir.serve(executor, rig));

    assertThatThrownBy(Rig.fetchOne(rig.client(null).newFetcher())::join)
        .hasMessageContaining("another executor, application or version");
  }

  @ParameterizedTest
  @CsvSource({
    "0, -1, 10, no file has",
    "0, 0, -1, no file has",
    "0, 9223372036854775807, 1, no file has",
    "0, 100000, 3, ends before",
    "0, 3, 100000, ends before",
    "0, 0, 1073741824, a read has at most",
    "-1, 0, 1, NoSuchFileException"
  })
  void readOutsideAShuffleFileFailsAlone(long mapId, long offset, long length, String reason)
      throws InterruptedException {
    rig.server(null);
    SharedEndpoint peer = connect();

    assertThatThrownBy(() -> peer.call(Protocol.READ, extent(mapId, offset, length)))
        .hasMessageContaining(reason);
    assertThat(peer.call(Protocol.READ, extent(0, 1, block.length)).toArray(JAVA_BYTE))
        .isEqualTo(block);
  }

  @Test
  void nothingButAShuffleBlockCanBeNamed() throws InterruptedException {
    rig.server(null);
    SharedEndpoint peer = connect();

    assertThatThrownBy(() -> Block.named("rdd_1_2")).hasMessageContaining("not a shuffle block");
    assertThatThrownBy(() -> call(peer, Protocol.LOCATE, "../0.data".getBytes(ISO_8859_1)))
        .hasMessageContaining("9 bytes are not");
    assertThatThrownBy(() -> call(peer, Protocol.LOCATE, new byte[Block.BYTES]))
        .hasMessageContaining("no reducers from 0 to 0");
  }

  private SharedEndpoint connect() throws InterruptedException {
    return other.newSharedWorker().connect(rig.directory.get(Rig.SERVER), MEMBER.token(Rig.SERVER));
  }

  private static byte[] call(SharedEndpoint peer, int id, byte[] body) throws InterruptedException {
    return peer.call(id, MemorySegment.ofArray(body)).toArray(JAVA_BYTE);
  }

  /** Encodes an extent without the record's checks. */
  private static MemorySegment extent(long mapId, long offset, long length) {
    ByteBuffer body = ByteBuffer.allocate(Extent.BYTES);
    return MemorySegment.ofBuffer(
        body.putInt(0).putLong(mapId).putLong(offset).putLong(length).flip());
  }
}
