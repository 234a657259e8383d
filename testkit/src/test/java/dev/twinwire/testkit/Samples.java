package dev.twinwire.testkit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.twinwire.Buffer;
import dev.twinwire.Inbox;
import dev.twinwire.RemoteRegion;
import dev.twinwire.RequestFailedException;
import dev.twinwire.Right;
import dev.twinwire.SharedEndpoint;
import dev.twinwire.SharedExposure;
import dev.twinwire.SharedMessage;
import dev.twinwire.SharedWorker;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;

/** Cluster tests, most of them broken on purpose, which {@link ClusterTestTest} runs. */
final class Samples {
  static final String DIGEST = "digest ";

  private record Connection(
      Node server, Node client, SharedWorker inbox, SharedWorker outbox, SharedEndpoint toServer) {
    static Connection in(Cluster cluster) throws InterruptedException {
      Node server = cluster.addNode("server");
      Node client = cluster.addNode("client");
      SharedWorker inbox = server.twinwire().newSharedWorker();
      SharedWorker outbox = client.twinwire().newSharedWorker();
      return new Connection(
          server, client, inbox, outbox, outbox.connect(inbox.listen(0).address()));
    }
  }

  private static MemorySegment bytes(int length) {
    return MemorySegment.ofArray(new byte[length]);
  }

  @ClusterTest(
      seeds = 5,
      profiles = {"strict", "rxe", "mlx5-64k", "qedr", "mana"})
  void echoes(Cluster cluster) throws InterruptedException {
    Connection c = Connection.in(cluster);
    c.server.startDaemon(
        "echo",
        () -> {
          while (true) {
            SharedMessage message = c.inbox.discard(0, Inbox.ANY_TAG);
            message.endpoint().send(message.tag(), bytes((int) message.length()));
          }
        });
    c.client.refusePost(2);
    c.client.refuseRegistration(1);
    List<Task<Long>> callers = new ArrayList<>();
    for (int i = 0; i < 3; i++) {
      int tag = i;
      callers.add(
          c.client.submit(
              "caller",
              () -> {
                cluster.sleep(Duration.ofNanos(cluster.random().nextInt(50_000)));
                c.toServer.send(tag, bytes(tag * 30_000));
                return c.toServer.discard(tag, Inbox.EXACT).length();
              }));
    }
    for (int i = 0; i < 3; i++) {
      assertThat(callers.get(i).join()).isEqualTo(i * 30_000L);
    }
  }

  @ClusterTest(seeds = 1)
  void doesNotSeeTheGarbageCollector(Cluster cluster) throws InterruptedException {
    Connection c = Connection.in(cluster);
    c.inbox.handle(1, call -> call.reply(call.body()));
    c.toServer.call(1, bytes(1 << 20));
    cluster.sleep(Duration.ofSeconds(1));
    assertThat(c.inbox.statistics().cacheEntries()).isPositive();
    System.gc();
    cluster.sleep(Duration.ofSeconds(10));
    assertThat(c.inbox.statistics().cacheEntries()).isPositive();
  }

  @ClusterTest
  void showsItsDigest(Cluster cluster) throws InterruptedException {
    echoes(cluster);
    throw new AssertionError(DIGEST + cluster.simulation().digest());
  }

  @ClusterTest(seeds = 3)
  void survivesFaults(Cluster cluster) throws InterruptedException {
    Connection c = Connection.in(cluster);
    var orphan = c.toServer.receiveAsync(1, bytes(1));
    c.client.failConnection(0);
    assertThatThrownBy(orphan::join).hasMessageContaining("peer-failed");
    SharedEndpoint second = c.outbox.connect(c.inbox.listen(0).address());
    c.client.removeDevice();
    assertThatThrownBy(() -> second.receive(1, bytes(1))).hasMessageContaining("device-failed");
  }

  @ClusterTest(seeds = 6)
  void killsPartitionsAndRestarts(Cluster cluster) throws InterruptedException {
    Connection c = Connection.in(cluster);
    Task<SharedMessage> victim =
        c.server.submit("victim", () -> c.inbox.receive(1, c.inbox.allocate(8).segment()));
    cluster.sleep(Duration.ofNanos(cluster.random().nextInt(20_000)));
    c.server.kill();
    assertThatThrownBy(victim::join).hasMessageContaining("did not return");
    assertThatThrownBy(() -> c.toServer.receive(1, bytes(1))).hasMessageContaining("peer-failed");
    c.server.restart();
    InetSocketAddress address = c.server.twinwire().newSharedWorker().listen(0).address();
    cluster.partition(c.client, c.server);
    assertThatThrownBy(() -> c.outbox.connect(address)).isInstanceOf(RequestFailedException.class);
    cluster.heal(c.client, c.server);
    c.outbox.connect(address).flush();
  }

  @ClusterTest
  void failsOnSeedThree(Cluster cluster) {
    assertThat(cluster.seed()).isNotEqualTo(3);
  }

  @ClusterTest
  void programThrowsWhileTheTestWaits(Cluster cluster) throws InterruptedException {
    Connection c = Connection.in(cluster);
    c.client.start(
        "sender",
        () -> {
          throw new ArithmeticException("a bug");
        });
    c.inbox.receive(1, bytes(1));
  }

  @ClusterTest
  void programThrowsAfterTheTestReturns(Cluster cluster) {
    cluster
        .addNode("late")
        .start(
            "sleeper",
            () -> {
              cluster.sleep(Duration.ofHours(1));
              throw new ArithmeticException("a bug");
            });
  }

  @ClusterTest
  void daemonThrowsWhenStopped(Cluster cluster) {
    cluster
        .addNode("server")
        .startDaemon(
            "loop",
            () -> {
              try {
                cluster.sleep(Duration.ofDays(1));
              } catch (InterruptedException stopped) {
                throw new IllegalStateException("a bug in the shutdown", stopped);
              }
            });
  }

  @ClusterTest
  void leaksABuffer(Cluster cluster) {
    cluster.addNode("sloppy").twinwire().newSharedWorker().allocate(12_345);
  }

  @ClusterTest
  void leaksABareWorker(Cluster cluster) {
    Node node = cluster.addNode("sloppy");
    node.start("forgetful", () -> node.twinwire().newWorker());
  }

  @ClusterTest
  void freesExposedMemory(Cluster cluster) throws InterruptedException {
    Connection c = Connection.in(cluster);
    SharedExposure exposure;
    try (Arena arena = c.server.simulated().newArena()) {
      exposure = c.inbox.expose(arena.allocate(64), Set.of(Right.WRITE));
    }
    c.toServer
        .writeAsync(bytes(8), RemoteRegion.of(exposure.descriptor()), 0)
        .exceptionally(_ -> null)
        .join();
  }

  @ClusterTest(timeoutSeconds = 1)
  void waitsForTheWrongTag(Cluster cluster) throws InterruptedException {
    Connection c = Connection.in(cluster);
    c.toServer.send(1, bytes(1));
    c.inbox.receive(2, bytes(1));
  }

  @ClusterTest
  void waitsOnALatch(Cluster cluster) throws InterruptedException {
    CountDownLatch latch = new CountDownLatch(1);
    cluster.addNode("other").start("opener", latch::countDown);
    latch.await();
  }

  @ClusterTest
  void waitsOnAForeignFuture(Cluster cluster) {
    cluster.addNode("stuck").start("joiner", () -> new CompletableFuture<>().join());
  }

  @ClusterTest(timeoutSeconds = 1)
  void retriesForEver(Cluster cluster) throws InterruptedException {
    while (cluster.isSimulated()) {
      cluster.sleep(Duration.ofMillis(1));
    }
  }

  /** Its set-up and tear-down wait too, and the audit must come after both. */
  static final class WithLifecycle {
    private SharedWorker worker;
    private Buffer buffer;

    @BeforeEach
    void allocate(Cluster cluster) {
      worker = cluster.addNode("node").twinwire().newSharedWorker();
      buffer = worker.allocate(8);
    }

    @ClusterTest(seeds = 2)
    void usesTheBuffer(Cluster cluster) {
      assertThat(worker.statistics().liveBuffers()).isEqualTo(1);
    }

    @AfterEach
    void free() {
      buffer.close();
    }
  }

  @ClusterTest(seeds = 1)
  void findsANodeByItsName(Cluster cluster) throws InterruptedException {
    SharedWorker server = cluster.addNode("server.invalid").twinwire().newSharedWorker();
    var address = server.listen(0).address();
    var client = cluster.addNode("client").twinwire().newSharedWorker();
    try (var endpoint = client.reconnecting("server.invalid", address.getPort())) {
      endpoint.flush();
      assertThat(endpoint.remoteAddress()).isEqualTo(address);
    }
  }
}
