package dev.twinwire.shm;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.twinwire.Arrival;
import dev.twinwire.Listener;
import dev.twinwire.RequestFailedException;
import dev.twinwire.Result;
import dev.twinwire.Settings;
import dev.twinwire.SharedEndpoint;
import dev.twinwire.SharedIncoming;
import dev.twinwire.SharedListener;
import dev.twinwire.SharedStream;
import dev.twinwire.SharedWorker;
import dev.twinwire.Status;
import dev.twinwire.Twinwire;
import dev.twinwire.Worker;
import dev.twinwire.spi.TransportException;
import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.SocketTimeoutException;
import java.nio.ByteBuffer;
import java.nio.channels.ByteChannel;
import java.nio.channels.ClosedChannelException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.ValueSource;

/** Streams and listeners as a program uses them: with real threads, on each software path. */
@OnLinux
@Timeout(120)
@ParameterizedClass
@ValueSource(strings = {"tcp", "shm", "shm,tcp"})
class SharedStreamsTest {
  @AutoClose private final ExecutorService threads = Executors.newVirtualThreadPerTaskExecutor();
  @AutoClose private final Twinwire twinwire;
  private final SharedWorker server;
  private final SharedWorker client;

  SharedStreamsTest(String backend) {
    twinwire = Twinwire.open(Settings.builder().backend(backend).build());
    server = twinwire.newSharedWorker();
    client = twinwire.newSharedWorker();
  }

  @Test
  void oneThreadWritesHalfClosesAndReads() throws Exception {
    SharedListener listener = server.listen(0);
    // doc:begin stream
    SharedStream mine = client.connect(listener.address()).stream();
    try (OutputStream out = mine.asOutputStream()) {
      out.write("ping".getBytes(UTF_8));
    } // Ends this direction alone.

    SharedStream theirs = listener.accept().stream();
    try (InputStream in = theirs.asInputStream()) {
      in.transferTo(theirs.asOutputStream());
    } // Closes the endpoint.

    String echo = new String(mine.asInputStream().readAllBytes(), UTF_8);
    // doc:end
    assertThat(echo).isEqualTo("ping");
  }

  @Test
  void manyClientsAreEchoedBySeveralWorkers() throws Exception {
    // doc:begin distribute
    List<SharedWorker> workers = List.of(server, twinwire.newSharedWorker());
    SharedListener listener =
        server.distribute(new InetSocketAddress(/* port= */ 0), workers, SharedIncoming::accept);
    // doc:end
    List<Future<?>> tasks = new ArrayList<>();
    List<SharedStream> streams = new ArrayList<>();
    for (int i = 0; i < 40; i++) {
      streams.add(client.connect(listener.address()).stream());
    }
    assertThat(workers).allMatch(worker -> worker.statistics().endpoints() == 20);
    for (SharedStream stream : streams) {
      SharedEndpoint accepted = listener.accept();
      long seed = tasks.size();
      tasks.add(threads.submit(() -> echo(accepted.stream().asChannel())));
      tasks.add(threads.submit(() -> exchange(stream, new SplittableRandom(seed))));
    }
    for (Future<?> task : tasks) {
      task.get();
    }
  }

  private static long echo(ByteChannel channel) throws IOException {
    long total = 0;
    try (channel) {
      for (ByteBuffer buffer = ByteBuffer.allocateDirect(100_000);
          channel.read(buffer.clear()) >= 0; ) {
        total += channel.write(buffer.flip());
      }
    }
    return total;
  }

  /** It writes a megabyte before it reads, which sockets allow too. */
  private static int exchange(SharedStream stream, SplittableRandom random) throws IOException {
    byte[] text = new byte[1 << 20];
    random.nextBytes(text);
    try (InputStream in = stream.asInputStream()) {
      try (OutputStream out = stream.asOutputStream()) {
        for (int at = 0, count; at < text.length; at += count) {
          count = Math.min(1 + random.nextInt(1 << random.nextInt(8, 19)), text.length - at);
          out.write(text, at, count);
        }
      }
      assertThat(ByteBuffer.wrap(in.readAllBytes())).isEqualTo(ByteBuffer.wrap(text));
    }
    return text.length;
  }

  @Test
  void viewsFailAsThoseOfASocket() throws Exception {
    SharedListener listener = server.listen(0);
    SharedStream stream = client.connect(listener.address()).stream();
    SharedEndpoint peer = listener.accept();
    InputStream in = stream.asInputStream();
    assertThatThrownBy(stream.withTimeout(Duration.ofMillis(10)).asInputStream()::read)
        .isInstanceOf(SocketTimeoutException.class);
    Thread.currentThread().interrupt();
    assertThatThrownBy(in::read).isExactlyInstanceOf(InterruptedIOException.class);
    assertThat(Thread.interrupted()).isTrue();

    peer.stream().asOutputStream().write(200);
    await().until(() -> in.available() == 1);
    peer.abort();
    assertThat(in.read()).isEqualTo(200);
    assertThatThrownBy(in::read)
        .isInstanceOf(IOException.class)
        .hasMessageContaining("peer-failed");
    in.close();
    assertThatThrownBy(in::read).isInstanceOf(ClosedChannelException.class);
    assertThatThrownBy(client.reconnecting("127.0.0.1", listener.address().getPort())::stream)
        .isInstanceOf(UnsupportedOperationException.class);
  }

  @Test
  void eachListenerHasItsOwnAddress() throws Exception {
    InetSocketAddress one =
        server
            .listen(
                new InetSocketAddress(InetAddress.ofLiteral("127.0.0.2"), 0),
                SharedIncoming::accept)
            .address();
    InetSocketAddress other =
        new InetSocketAddress(InetAddress.ofLiteral("127.0.0.3"), one.getPort());
    assertThatThrownBy(() -> client.connect(other)).hasMessageContaining("unreachable");
    assertThatThrownBy(() -> server.listen(one, SharedIncoming::accept))
        .isInstanceOf(TransportException.class);

    assertThatThrownBy(() ->
            server.listen(new InetSocketAddress(InetAddress.ofLiteral("192.0.2.77"), 0), _ -> {}))
        .isInstanceOfSatisfying(
            TransportException.class,
            e -> assertThat(e.reason()).isEqualTo(TransportException.Reason.INVALID));

    server.listen(other, incoming -> incoming.reject("the other"));
    assertThat(client.connect(one).remoteAddress()).isEqualTo(one);
    assertThatThrownBy(() -> client.connect(other))
        .isInstanceOf(RequestFailedException.class)
        .hasMessageContaining("the other");
  }

  @Test
  void aPausedListenerLetsPeersWait() throws Exception {
    SharedListener listener = server.listen(0);
    listener.pause();
    Future<SharedEndpoint> patient = client.connectAsync(listener.address());
    assertThatThrownBy(() -> client.withTimeout(Duration.ofMillis(400)).connect(listener.address()))
        .hasMessageContaining("timed-out");
    assertThat(patient).isNotDone();
    listener.resume();
    assertThat(listener.accept().remoteAddress()).isEqualTo(patient.get().localAddress());
  }

  @Test
  void closingAfterThePeerHasClosedIsNoError() throws Exception {
    SharedListener listener = server.listen(0);
    SharedStream stream = client.connect(listener.address()).stream();
    try (InputStream in = stream.asInputStream();
        OutputStream out = stream.asOutputStream()) {
      out.write(7);
      try (InputStream theirs = listener.accept().stream().asInputStream()) {
        assertThat(theirs.read()).isEqualTo(7);
      }
      assertThat(in.read()).isEqualTo(-1);
    }
  }

  @Test
  void anInterruptedCloseCanBeRepeatedAndAnInterruptedWriteIsNoCleanEnd() throws Exception {
    SharedListener listener = server.listen(0);
    OutputStream whole = client.connect(listener.address()).stream().asOutputStream();
    Thread.currentThread().interrupt();
    assertThatThrownBy(whole::close).isInstanceOf(InterruptedIOException.class);
    assertThat(Thread.interrupted()).isTrue();
    whole.close();
    assertThat(listener.accept().stream().asInputStream().read()).isEqualTo(-1);

    try (OutputStream cut = client.connect(listener.address()).stream().asOutputStream()) {
      Thread.currentThread().interrupt();
      assertThatThrownBy(() -> cut.write(1)).isInstanceOf(InterruptedIOException.class);
      assertThat(Thread.interrupted()).isTrue();
    }
    assertThatThrownBy(listener.accept().stream().asInputStream()::read)
        .hasMessageContaining("peer-failed");
  }

  @Test
  void uploadsThatEndedBeforeTheirAcceptAreAllKept() throws Exception {
    try (Twinwire small = Twinwire.open(twinwire.settings().toBuilder().maxEndpoints(4).build())) {
      SharedWorker busy = small.newSharedWorker();
      SharedListener listener = busy.listen(0);
      for (int i = 0; i < 12; i++) {
        try (ByteChannel upload = client.connect(listener.address()).stream().asChannel()) {
          upload.write(ByteBuffer.wrap(new byte[] {(byte) i}));
        }
        await().pollInterval(Duration.ofMillis(1)).until(() -> busy.statistics().endpoints() == 0);
      }
      for (int i = 0; i < 12; i++) {
        assertThat(listener.accept().stream().asInputStream().readAllBytes()).containsExactly(i);
      }
    }
  }

  @Test
  void aHandlerOnAnotherWorkerCanPauseItsListener() throws Exception {
    CompletableFuture<SharedListener> listener = new CompletableFuture<>();
    listener.complete(
        server.distribute(
            new InetSocketAddress(0),
            List.of(twinwire.newSharedWorker()),
            incoming -> {
              listener.join().pause();
              incoming.accept();
            }));
    InetSocketAddress address = listener.get().address();
    client.connect(address);
    assertThatThrownBy(() -> client.withTimeout(Duration.ofMillis(100)).connect(address))
        .hasMessageContaining("timed-out");
  }

  @Test
  void aRejectedArrivalDoesNotComeBackOnAnotherPath() {
    List<Arrival> arrivals = new ArrayList<>();
    try (Worker boss = twinwire.newWorker()) {
      Listener listener =
          boss.distribute(
              new InetSocketAddress(0),
              arrival -> {
                arrivals.add(arrival);
                arrival.reject();
              });
      Result connect = boss.await(boss.connect(listener.address()).connectRequest());
      assertThat(connect.status()).isEqualTo(Status.REFUSED);
      assertThat(connect.detail()).contains("rejected the connection");
      assertThat(arrivals).hasSize(1);
    }
  }
}
