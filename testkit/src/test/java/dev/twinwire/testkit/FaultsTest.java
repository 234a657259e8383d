package dev.twinwire.testkit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.twinwire.RequestFailedException;
import dev.twinwire.SharedEndpoint;
import dev.twinwire.SharedWorker;
import dev.twinwire.Worker;
import dev.twinwire.sim.RunObserver;
import dev.twinwire.sim.TraceEvent;
import java.lang.foreign.MemorySegment;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Automatic faults find bugs, and keep to the rules that a correct application relies on. */
class FaultsTest {
  private static final MemorySegment PING = MemorySegment.ofArray(new byte[1]);
  private static final Set<String> KINDS_SEEN = new TreeSet<>();
  private static final AtomicInteger SEEDS_SEEN = new AtomicInteger();
  private static final int SEEDS = 20;

  @ParameterizedTest
  @ValueSource(strings = {"acknowledgesEarly", "marksLate"})
  void bugOfAnotherApplicationIsFound(String method) {
    assertThat(Runs.of(Ledger.class, method).failure())
        .hasMessageContainingAll("to contain exactly in any order", "leader", "It replays");
  }

  @Test
  void thatApplicationPassesWithoutItsBugs() {
    assertThat(Runs.of(Ledger.class, "correct").passed()).isEqualTo(20);
  }

  /** Returns the faults so far and to come, as the node's name and the trace's words. */
  private static List<String> watchFaults(Cluster cluster) {
    List<String> faults = new ArrayList<>();
    RunObserver observer =
        new RunObserver() {
          @Override
          public void onEvent(TraceEvent event) {
            if (event.kind() == TraceEvent.Kind.FAULT) {
              faults.add(cluster.simulation().nodes().get(event.node()) + " " + event.text());
            }
          }
        };
    cluster.simulation().observe(observer);
    return faults;
  }

  private static Node echoServer(Cluster cluster, String name) throws InterruptedException {
    return cluster
        .addNode(name)
        .boot(twinwire -> {
          SharedWorker worker = twinwire.newSharedWorker();
          worker.handle(1, call -> call.reply(PING));
          worker.listen(1);
        });
  }

  /** Calls each server some times, and returns the endpoints. */
  private static List<SharedEndpoint> ping(Cluster cluster, String... servers) {
    SharedWorker worker = cluster.addNode("client").twinwire().newSharedWorker();
    List<SharedEndpoint> endpoints =
        List.of(servers).stream().map(server -> worker.reconnecting(server, 1)).toList();
    for (int i = 0; i < 8; i++) {
      endpoints.forEach(endpoint -> endpoint.callAsync(1, PING).exceptionally(_ -> PING).join());
    }
    return endpoints;
  }

  @ClusterTest(faults = Fault.ALL, seeds = SEEDS)
  void oneNodeIsDownAtATimeAndTheCalmIsCalm(Cluster cluster) throws InterruptedException {
    List<String> faults = watchFaults(cluster);
    echoServer(cluster, "a");
    echoServer(cluster, "b");
    List<SharedEndpoint> endpoints = ping(cluster, "a", "b");
    cluster.awaitCalm();
    List<String> before = List.copyOf(faults);
    for (SharedEndpoint endpoint : endpoints) {
      endpoint.call(1, PING);
    }
    cluster.sleep(Duration.ofSeconds(5));

    assertThat(cluster.isCalm()).isTrue();
    assertThat(faults).isEqualTo(before);
    assertThat(String.join(";", faults.stream().filter(FaultsTest::isLifeOrDeath).toList()))
        .matches("(([ab]) (kill|power off);\\2 restart;?)*");
    faults.forEach(fault -> KINDS_SEEN.add(fault.split(" ", -1)[1]));
    SEEDS_SEEN.incrementAndGet();
  }

  private static boolean isLifeOrDeath(String fault) {
    return fault.matches(".* (kill|power off|restart)");
  }

  @AfterAll
  static void theSeedsHadEveryKind() {
    if (SEEDS_SEEN.get() >= SEEDS) {
      assertThat(KINDS_SEEN).contains("fail", "partition", "pause", "kill", "power");
    }
  }

  @ClusterTest(
      faults = {Fault.KILL, Fault.BROKEN_CONNECTION},
      seeds = 8)
  void onlyTheKindsAskedForStrikeAndNotTheSpared(Cluster cluster) throws InterruptedException {
    List<String> faults = watchFaults(cluster);
    echoServer(cluster, "a").spare(Fault.ALL);
    echoServer(cluster, "b").spare(Fault.KILL);
    List<SharedEndpoint> endpoints = ping(cluster, "a", "b");
    endpoints.getFirst().onFailure((_, status, _) -> faults.add("a was lost as " + status));
    cluster.awaitCalm();
    assertThat(faults).allMatch(fault -> fault.matches("(b|client) fail queue pair.*"));
  }

  @ClusterTest(seeds = 3)
  void testWithoutTheAttributeGetsNone(Cluster cluster) throws InterruptedException {
    List<String> faults = watchFaults(cluster);
    echoServer(cluster, "a");
    ping(cluster, "a");
    assertThat(cluster.isCalm()).isTrue();
    assertThat(faults).isEmpty();
  }

  @ClusterTest(faults = Fault.ALL, seeds = 8)
  void setUpIsLeftAloneAndABusyClientReachesTheCalm(Cluster cluster) throws InterruptedException {
    List<String> faults = watchFaults(cluster);
    Node server = echoServer(cluster, "a");
    SharedWorker worker = cluster.addNode("client").twinwire().newSharedWorker();
    SharedEndpoint endpoint = worker.reconnecting("a", 1);
    for (int i = 0; i < 3; i++) {
      worker.connect(new InetSocketAddress(server.simulated().address(), 1));
    }
    assertThat(faults).isEmpty();
    while (cluster.seed() < 2 && !cluster.isCalm()) {
      endpoint.callAsync(1, PING).exceptionally(_ -> PING).join();
    }
  }

  @ClusterTest(faults = Fault.BROKEN_CONNECTION, seeds = 1)
  void bareWorkersGetFaultsToo(Cluster cluster) throws InterruptedException {
    List<String> faults = watchFaults(cluster);
    Node server = echoServer(cluster, "a");
    try (Worker worker = cluster.addNode("client").twinwire().newWorker()) {
      InetSocketAddress address = new InetSocketAddress(server.simulated().address(), 1);
      worker.connect(address);
      while (!cluster.isCalm()) {
        worker.progress();
      }
    }
    assertThat(faults).isNotEmpty();
  }

  @ClusterTest(seeds = 2)
  void restartBootsAgainAndOnlyTheDiskSurvives(Cluster cluster) throws InterruptedException {
    Node node = cluster.addNode("node");
    node.boot(twinwire -> {
      Map<String, byte[]> disk = node.disk();
      byte[] boots = disk.getOrDefault("boots", new byte[1]);
      boots[0]++;
      disk.put("boots", boots);
      boots[0] = 99;
      node.startDaemon(
          "tidy",
          () -> {
            try {
              cluster.sleep(Duration.ofDays(1));
            } finally {
              disk.put("closed cleanly", boots);
            }
          });
    });
    cluster.sleep(Duration.ofSeconds(1));
    node.kill();
    node.restart();
    cluster.sleep(Duration.ofSeconds(1));
    assertThat(node.disk()).containsOnlyKeys("boots");
    assertThat(node.disk().get("boots")).containsExactly(2);
    assertThatThrownBy(() -> node.boot(_ -> {})).hasMessageContaining("has a boot already");
  }

  @ClusterTest(seeds = 2)
  void bootThatCannotReachItsPeerIsTriedAgain(Cluster cluster) throws InterruptedException {
    Node server = echoServer(cluster, "a");
    InetSocketAddress address = new InetSocketAddress(server.simulated().address(), 1);
    AtomicInteger tries = new AtomicInteger();
    AtomicInteger boots = new AtomicInteger();
    Node node = cluster.addNode("node");
    node.boot(twinwire -> {
      tries.incrementAndGet();
      twinwire.newSharedWorker().connect(address);
      boots.incrementAndGet();
    });
    cluster.partition(node, server);
    node.kill();
    node.restart();
    cluster.sleep(Duration.ofSeconds(10));
    cluster.heal(node, server);
    cluster.sleep(Duration.ofSeconds(10));
    assertThat(tries).hasValueGreaterThan(2);
    assertThat(boots).hasValue(2);
  }

  @ClusterTest(seeds = 2)
  void pausedNodeAnswersOnlyAfterwards(Cluster cluster) throws InterruptedException {
    Node server = echoServer(cluster, "a");
    SharedEndpoint endpoint = ping(cluster, "a").getFirst();
    server.simulated().pause();
    var answer = endpoint.callAsync(1, PING);
    cluster.sleep(Duration.ofSeconds(1));
    assertThat(answer).isNotDone();
    server.simulated().unpause();
    assertThat(answer.join().byteSize()).isOne();

    server.simulated().pause();
    Task<Void> held = server.start("held", () -> {});
    server.kill();
    assertThatThrownBy(held::join).hasMessageContaining("did not return");
    assertThatThrownBy(() -> endpoint.call(1, PING)).isInstanceOf(RequestFailedException.class);
  }
}
