package dev.twinwire.shm;

import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.twinwire.Completion;
import dev.twinwire.Endpoint;
import dev.twinwire.Exposure;
import dev.twinwire.Incoming;
import dev.twinwire.Listener;
import dev.twinwire.RemoteRegion;
import dev.twinwire.RequestFailedException;
import dev.twinwire.Right;
import dev.twinwire.Settings;
import dev.twinwire.SharedEndpoint;
import dev.twinwire.SharedExposure;
import dev.twinwire.SharedIncoming;
import dev.twinwire.SharedListener;
import dev.twinwire.SharedWorker;
import dev.twinwire.Status;
import dev.twinwire.Twinwire;
import dev.twinwire.Worker;
import dev.twinwire.spi.TransportException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.UnaryOperator;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Workers with shared memory and TCP at once, on real threads. */
@Timeout(60)
class BestPathTest {
  private static final int ECHO = 1;
  private static final InetAddress WILDCARD = InetAddress.ofLiteral("0.0.0.0");

  private final List<Twinwire> contexts = new ArrayList<>();

  @AfterEach
  void close() {
    contexts.forEach(Twinwire::close);
  }

  @Test
  void twoWorkersOfOneHostTakeSharedMemory() throws Exception {
    List<String> log = new ArrayList<>();
    try (Twinwire twinwire = Twinwire.open(Settings.builder().backend("best").build())) {
      SharedListener listener = twinwire.newSharedWorker().listen(0);
      SharedEndpoint server = twinwire.newSharedWorker().connect(listener.reachableAddress());
      log.add(server.path()); // "shm" here; from another host, "verbs" or "tcp"
    }
    assertThat(log).containsExactly("shm");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          best     | best     | shm | 0
          best     | tcp      | tcp | 0
          best     | auto     | tcp | 0
          best     | shm      | shm | 0
          best     | tcp, shm | tcp | 0
          tcp,shm  | best     | shm | 0
          tcp      | best     | tcp | 1
          shm      | best     | shm | 0
          shm      | tcp,shm  | shm | 1
          """)
  void aConnectionTakesTheBestPathThatBothHave(
      String serves, String dials, String path, long fallbacks) throws Exception {
    SharedListener listener = listen(worker(serves));
    SharedWorker client = worker(dials);
    SharedEndpoint near = client.connect(listener.address());
    SharedEndpoint far = listener.accept();
    assertThat(List.of(near.path(), far.path())).containsOnly(path);
    assertThat(near.localAddress()).isEqualTo(far.remoteAddress());
    assertThat(far.localAddress()).isEqualTo(listener.address());
    assertThat(client.statistics().fallbacks()).isEqualTo(fallbacks);
    assertThat(echo(near, 7)).isEqualTo(7);
  }

  @Test
  void whenNoPathWorksEachGivesItsReason() {
    InetSocketAddress nobody = freedAddress();
    assertThatThrownBy(() -> worker("best").connect(nobody))
        .isInstanceOfSatisfying(
            RequestFailedException.class, e -> assertThat(e.status()).isEqualTo(Status.UNREACHABLE))
        .hasMessageContaining("(shm: nobody listens there; tcp: nobody listens there)");
  }

  @Test
  void aFailedConnectOverOneBackendNamesItAndSuggestsBest() {
    InetSocketAddress server = listen(worker("shm")).address();
    assertThatThrownBy(() -> worker("auto").connect(server))
        .hasMessageContainingAll("tried tcp", "Settings.backend to best");
  }

  @Test
  void oneExposureServesEveryPathAndItsAtomicsStayAtomic() throws Exception {
    int each = 2000;
    SharedWorker server = worker("best");
    InetSocketAddress address = listen(server).address();
    try (Arena arena = Arena.ofShared();
        ExecutorService threads = Executors.newCachedThreadPool()) {
      MemorySegment memory = arena.allocate(1 << 20, Long.BYTES);
      try (SharedExposure exposure = server.expose(memory, EnumSet.allOf(Right.class))) {
        RemoteRegion region = RemoteRegion.of(exposure.descriptor());
        List<SharedEndpoint> peers = new ArrayList<>();
        List<Callable<List<Long>>> adders = new ArrayList<>();
        for (String backend : List.of("shm", "tcp", "shm", "tcp")) {
          SharedEndpoint peer = worker(backend).connect(address);
          peers.add(peer);
          adders.add(() -> add(peer, region, each));
        }
        List<Long> seen = new ArrayList<>();
        for (Future<List<Long>> found : threads.invokeAll(adders)) {
          seen.addAll(found.get());
        }
        assertThat(seen.stream().sorted().toList())
            .isEqualTo(LongStream.range(0, 4L * each).boxed().toList());

        MemorySegment written = arena.allocate(1 << 20).fill((byte) 5);
        MemorySegment read = arena.allocate(1 << 20);
        peers.get(0).write(written, region, 0);
        peers.get(1).read(read, region, 0);
        assertThat(read.mismatch(written)).isEqualTo(-1);
      }
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"shm", "tcp"})
  void memoryCanBeExposedToAnEndpointThatHasYetToFindItsPath(String serves) throws Exception {
    SharedListener listener = listen(worker(serves));
    try (Worker client = context("best", settings -> settings).newWorker();
        Arena arena = Arena.ofShared()) {
      MemorySegment word = arena.allocateFrom(JAVA_LONG, 41);
      Endpoint near = client.connect(listener.address());
      assertThat(near.path()).isEmpty();
      try (Exposure exposure = near.expose(word, EnumSet.of(Right.ATOMIC))) {
        assertThat(client.await(near.flush(Completion.IGNORE)).isDone()).isTrue();
        Future<Long> found =
            listener.accept().fetchAndAddAsync(RemoteRegion.of(exposure.descriptor()), 0, 1);
        await()
            .pollInSameThread()
            .pollInterval(Duration.ofMillis(1))
            .until(() -> client.progress() == 0 && found.isDone());
        assertThat(List.of(found.get(), word.get(JAVA_LONG, 0))).containsExactly(41L, 42L);
      }
    }
  }

  /** Nothing but the message can end the sleep: no timer is due, and the wait is not cut up. */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {"shm,tcp|tcp", "shm,tcp|shm", "tcp,shm|tcp", "tcp,shm|shm"})
  void aWorkerSleepsSoundlyAndWakesForEitherPath(String serves, String dials) throws Exception {
    UnaryOperator<Settings.Builder> quiet =
        settings -> settings.keepaliveInterval(Duration.ofHours(1));
    try (Worker server = context(serves, quiet).newWorker()) {
      Listener listener = server.listen(0, Incoming::accept);
      var connecting = context(dials, quiet).newSharedWorker().connectAsync(listener.address());
      await()
          .pollInSameThread()
          .pollInterval(Duration.ofMillis(1))
          .until(() -> server.progress() == 0 && connecting.isDone());
      int sleeps = 0;
      for (long end = System.nanoTime() + 200_000_000; System.nanoTime() < end; sleeps++) {
        server.progress();
        server.awaitWork(50_000_000);
      }
      assertThat(sleeps).isLessThan(40);

      // A wake-up that is missed costs a second, until the worker tidies; 100 of them time out.
      MemorySegment tag = MemorySegment.ofArray(new long[1]);
      for (int i = 0; i < 100; i++) {
        long receive = server.receive(1, MemorySegment.ofArray(new long[1]), Completion.IGNORE);
        Thread.ofPlatform()
            .start(() -> {
              var _ = connecting.join().sendAsync(1, tag);
            });
        assertThat(server.await(receive).isDone()).isTrue();
      }
      connecting.get().abort();
    }
  }

  @Test
  void aBusyPathDoesNotStarveTheOther() throws Exception {
    InetSocketAddress address = listen(worker("best")).address();
    SharedEndpoint busy = worker("shm").connect(address);
    SharedEndpoint other = worker("tcp").connect(address);
    try (ExecutorService threads = Executors.newSingleThreadExecutor()) {
      Future<?> flood =
          threads.submit(() -> {
            while (true) {
              echo(busy, 1);
            }
          });
      for (long i = 0; i < 200; i++) {
        assertThat(echo(other, i)).isEqualTo(i);
      }
      assertThat(flood.cancel(true)).isTrue();
    }
  }

  @Test
  void aListenerOnTheWildcardGivesAnAddressThatWorksOnEveryPath() throws Exception {
    SharedListener listener =
        listen(context("best", settings -> settings.address(WILDCARD)).newSharedWorker());
    assertThat(listener.address().getAddress()).isEqualTo(WILDCARD);
    assertThat(listener.reachableAddress().getAddress().isAnyLocalAddress()).isFalse();
    for (String backend : List.of("shm", "tcp")) {
      assertThat(echo(worker(backend).connect(listener.reachableAddress()), 3)).isEqualTo(3);
      assertThat(listener.accept().localAddress()).isEqualTo(listener.reachableAddress());
    }
  }

  @Test
  void aPortThatOnePathCannotHaveIsKeptByNone() throws Exception {
    SharedWorker server = worker("best");
    SharedListener first = listen(worker("shm"));
    int port = first.address().getPort();
    assertThatThrownBy(() -> server.listen(port, SharedIncoming::accept))
        .isInstanceOfSatisfying(
            TransportException.class,
            e -> assertThat(e.reason()).isEqualTo(TransportException.Reason.ADDRESS_IN_USE));
    first.close();
    server.listen(port, SharedIncoming::accept).close();
    new ServerSocket(port, 1, InetAddress.getLoopbackAddress()).close();
  }

  @Test
  void aReconnectingEndpointFollowsItsPeerToAnotherPath() throws Exception {
    SharedWorker first = worker("best");
    int port = listen(first).address().getPort();
    SharedEndpoint endpoint = worker("best").reconnecting("127.0.0.1", port);
    echo(endpoint, 1);
    assertThat(endpoint.path()).isEqualTo("shm");
    first.close();
    SharedWorker second = worker("tcp");
    second.handle(ECHO, call -> call.reply(call.body()));
    second.listen(port, SharedIncoming::accept);
    await().until(() -> endpoint.path().equals("tcp"));
    echo(endpoint, 2);
    assertThat(endpoint.statistics().toMap())
        .containsEntry("messagesSent", 2L)
        .containsEntry("bytesReceived", 16L);
  }

  @ParameterizedTest
  @ValueSource(strings = {"lo", "127.0.0.0/8", "absent0, 203.0.113.0/24, lo"})
  void aDeviceIsChosenByInterfaceOrSubnet(String device) {
    SharedListener listener =
        listen(
            context("best", settings -> settings.address(WILDCARD).device(device))
                .newSharedWorker());
    assertThat(listener.reachableAddress().getAddress())
        .isEqualTo(InetAddress.ofLiteral("127.0.0.1"));
  }

  @Test
  void aDeviceThatIsNotThereIsNamedWithThoseThatAre() {
    assertThatThrownBy(() -> context("best", settings -> settings.device("l0")))
        .hasMessageContainingAll("'l0'", "nearest name is 'lo'", "lo (127.0.0.1)");
    assertThatThrownBy(() ->
            context(
                "tcp",
                settings -> settings.device("lo").address(InetAddress.ofLiteral("127.0.0.9"))))
        .hasMessageContaining("has the address 127.0.0.9");
  }

  private static List<Long> add(SharedEndpoint peer, RemoteRegion region, int times)
      throws InterruptedException {
    List<Long> found = new ArrayList<>();
    for (int i = 0; i < times; i++) {
      found.add(peer.fetchAndAdd(region, 0, 1));
    }
    return found;
  }

  private static long echo(SharedEndpoint peer, long value) throws InterruptedException {
    return peer.call(ECHO, MemorySegment.ofArray(new long[] {value}))
        .get(JAVA_LONG.withByteAlignment(1), 0);
  }

  private InetSocketAddress freedAddress() {
    try (SharedListener listener = listen(worker("tcp"))) {
      return listener.address();
    }
  }

  private static SharedListener listen(SharedWorker worker) {
    worker.handle(ECHO, call -> call.reply(call.body()));
    return worker.listen(0, SharedIncoming::accept);
  }

  private SharedWorker worker(String backend) {
    return context(backend, settings -> settings).newSharedWorker();
  }

  private Twinwire context(String backend, UnaryOperator<Settings.Builder> more) {
    contexts.add(Twinwire.open(more.apply(Settings.builder().backend(backend)).build()));
    return contexts.getLast();
  }
}
