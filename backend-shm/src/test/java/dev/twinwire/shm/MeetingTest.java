package dev.twinwire.shm;

import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.twinwire.shm.Libc.Function;
import dev.twinwire.tcp.pipe.Listener;
import java.io.IOException;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.net.BindException;
import java.net.ConnectException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.util.concurrent.Callable;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@OnLinux
class MeetingTest {
  private static final InetAddress LOOPBACK = InetAddress.getLoopbackAddress();

  @AutoClose private final Side client = new Side();
  @AutoClose private final Side server = new Side();
  private final Libc libc = client.switchboard.libc();

  @ParameterizedTest
  @CsvSource({
    "127.0.0.2, 127.0.0.2, true",
    "127.0.0.2, 127.0.0.1, false",
    "0.0.0.0, 127.0.0.3, true",
    "127.0.0.1, 0.0.0.0, true",
    "0.0.0.0, ::1, false"
  })
  void anAddressReachesWhomItWouldOverTcp(String bound, String dialed, boolean reached)
      throws IOException {
    try (Side side = at(bound)) {
      int port = side.listen(0, 1).port();
      ShmPipe pipe = client.startToDial(new InetSocketAddress(InetAddress.ofLiteral(dialed), port));
      if (reached) {
        assertThat(pipe.finishConnect()).isTrue();
      } else {
        assertThatThrownBy(pipe::finishConnect).isInstanceOf(ConnectException.class);
      }
    }
  }

  @Test
  void noListenerAnswersForAnotherHost() {
    // The address is reserved for documentation, and only names are made of it.
    InetSocketAddress far = new InetSocketAddress(InetAddress.ofLiteral("203.0.113.7"), 7471);

    assertThatThrownBy(() -> Names.reaching(far)).hasMessageContaining("not on this host");
  }

  @Test
  void aListenerSeesItsClientsAddressAndTellsClientsApart() throws IOException {
    Listener listener = server.listen(0, 4);
    try (Side side = at("127.0.0.9")) {
      side.dial(server.addressOf(listener));
      side.dial(server.addressOf(listener));
      InetSocketAddress first = server.accept(listener).remoteAddress();

      assertThat(first.getHostString()).isEqualTo("127.0.0.9");
      assertThat(server.accept(listener).remoteAddress()).isNotEqualTo(first);
    }
  }

  @Test
  void aListenerKeepsItsPortFromTcpUntilItIsClosed() throws IOException {
    Listener listener = server.listen(0, 1);

    assertThatThrownBy(() -> new ServerSocket(listener.port(), 1, LOOPBACK).close())
        .isInstanceOf(BindException.class);
    assertThatThrownBy(() -> client.listen(listener.port(), 1)).isInstanceOf(BindException.class);
    listener.close();
    new ServerSocket(listener.port(), 1, LOOPBACK).close();
  }

  @Test
  void aProcessCanAddSharedMemoryToItsOwnTcpPort() throws IOException {
    try (ServerSocket tcp = new ServerSocket(0, 1, LOOPBACK)) {
      Listener listener = server.listen(tcp.getLocalPort(), 1);

      assertThat(client.dial(server.addressOf(listener)).isConnected()).isTrue();
      assertThatThrownBy(() -> client.listen(listener.port(), 1)).isInstanceOf(BindException.class);
    }
  }

  @Test
  void aClientThatFindsTheBacklogFullKeepsTrying() throws IOException {
    Listener listener = server.listen(0, 0);
    client.dial(server.addressOf(listener));
    ShmPipe late = client.startToDial(server.addressOf(listener));
    assertThat(late.finishConnect()).isFalse();
    server.accept(listener);

    assertThat(client.select(Long.MAX_VALUE)).contains(late);
    assertThat(late.finishConnect()).isTrue();
  }

  @Test
  void noPeerCanCutTheMemoryShort() throws IOException {
    int file = SharedMemory.createFile(libc, Ring.FILE_BYTES, Ring.BASIC_BYTES);
    int result = libc.call(Function.FTRUNCATE, file, 0, 0, 0);
    libc.close(file);

    assertThat(result).isNegative();
  }

  @ParameterizedTest
  @CsvSource({
    "GET / H, 84, good, does not speak",
    "TWINSHM, 2, good, version 2 of the rings and the listener version 1",
    "TWINSHM, 1, none, have not arrived",
    "TWINSHM, 1, short, not sealed at",
    "TWINSHM, 1, unsealed, not sealed at"
  })
  void aBadGreetingIsRefusedWithItsReason(String magic, int version, String kind, String reason)
      throws IOException {
    Listener listener = server.listen(0, 1);
    UnixSocket socket = rawClient(listener);
    int rings = kind.equals("unsealed") ? unsealedFile() : sealedFile(kind.equals("short"));
    int board = Board.createFile(libc);
    socket.send(
        magic + (char) version, kind.equals("none") ? new int[0] : new int[] {rings, board});
    libc.close(rings);
    libc.close(board);

    assertThatThrownBy(server.accept(listener)::peek).hasMessageContaining(reason);
    assertThatThrownBy(() -> client.switchboard.meeting().takeAnswer(socket))
        .hasMessageContaining(reason);
    socket.close();
  }

  @Test
  void aListenerHangsUpOnAnotherUser() throws Exception {
    Listener listener = server.listen(0, 1);
    UnixSocket socket = asAnotherUser(() -> rawClient(listener));

    assertThat(listener.accept()).isNull();
    assertThat(socket.drain()).isFalse();
    socket.close();
  }

  @Test
  void aClientGivesAnotherUserNothing() throws Exception {
    Listener listener = asAnotherUser(() -> server.listen(0, 1));

    assertThatThrownBy(() -> client.dial(server.addressOf(listener)))
        .hasMessageContaining("another user's");
    assertThat(server.accept(listener).claim(1)).isZero();
  }

  private static Side at(String address) {
    return new Side(InetAddress.ofLiteral(address), new BulkBudget(1, System::nanoTime));
  }

  private UnixSocket rawClient(Listener listener) throws IOException {
    UnixSocket socket =
        UnixSocket.named(libc, Names.ofClient(Names.drawClient(LOOPBACK, LOOPBACK)));
    assertThat(socket.connect(Names.ofListener(LOOPBACK, listener.port()))).isZero();
    return socket;
  }

  private int sealedFile(boolean tooShort) throws IOException {
    return SharedMemory.createFile(libc, tooShort ? Ring.BASIC_BYTES : Ring.FILE_BYTES, 1);
  }

  private int unsealedFile() {
    libc.scratch().setString(0, "unsealed");
    int file = libc.call(Function.MEMFD_CREATE, libc.scratch().address(), 0, 0, 0);
    assertThat(libc.call(Function.FTRUNCATE, file, Ring.FILE_BYTES, 0, 0)).isZero();
    return file;
  }

  /** The bare system call changes the user of one thread alone. It needs root. */
  @SuppressWarnings("restricted")
  private static <T> T asAnotherUser(Callable<T> action) throws Exception {
    FutureTask<T> task = new FutureTask<>(action);
    Linker linker = Linker.nativeLinker();
    var syscall =
        linker.downcallHandle(
            linker.defaultLookup().findOrThrow("syscall"),
            FunctionDescriptor.of(JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG),
            Linker.Option.firstVariadicArg(1));
    long setresuid = System.getProperty("os.arch").equals("amd64") ? 117 : 147;
    Thread.ofPlatform()
        .start(() -> {
          try {
            if ((long) syscall.invokeExact(setresuid, -1L, 54321L, -1L) == 0) {
              task.run();
            }
          } catch (Throwable e) {
            throw new AssertionError(e);
          }
        })
        .join();
    assumeTrue(task.isDone(), "only root can become another user");
    return task.get();
  }
}
