package dev.twinwire.scenarios.pipe;

import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;

import dev.twinwire.Buffer;
import dev.twinwire.Completion;
import dev.twinwire.Endpoint;
import dev.twinwire.Exposure;
import dev.twinwire.RemoteRegion;
import dev.twinwire.Result;
import dev.twinwire.Right;
import dev.twinwire.Settings;
import dev.twinwire.Status;
import dev.twinwire.Twinwire;
import dev.twinwire.Worker;
import dev.twinwire.core.inspect.Inspection;
import dev.twinwire.core.inspect.Probe;
import dev.twinwire.sim.SimNode;
import dev.twinwire.sim.Simulation;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.ToLongFunction;
import java.util.logging.Logger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Workers with a simulated NIC and TCP, in virtual time and with the default time-outs. */
class MixedPathsTest {
  private static final int PORT = 7000;
  private static final byte[] NO_TOKEN = {};

  private final Simulation simulation = Simulation.builder().seed(1).manual(true).build();
  private final PipeNetwork pipes = new PipeNetwork(simulation);
  private final SimNode serverHost = simulation.addNode("server");
  private final SimNode clientHost = simulation.addNode("client");
  private final InetSocketAddress address = new InetSocketAddress(serverHost.address(), PORT);
  private final List<Worker> running = new ArrayList<>();
  private final List<Endpoint> accepted = new ArrayList<>();
  private final Worker client = both(clientHost);

  @AfterEach
  void close() {
    try (simulation) {
      assertThat(simulation.violations()).isEmpty();
    }
  }

  @Test
  void theNicIsTakenWhenBothHaveOne() {
    listen(both(serverHost));
    assertThat(connect(client).endpoint().path()).isEqualTo("sim");
    assertThat(client.statistics().fallbacks()).isZero();
  }

  @Test
  void aPeerWhoseNicRefusesIsReachedAtOnce() {
    listen(tcpOnly(serverHost));
    assertFallsBackBetween(0, 20);
  }

  @Test
  void aFallbackIsLoggedOnceAndCountedEachTime() {
    listen(tcpOnly(serverHost));
    List<String> lines = new ArrayList<>();
    Logger logger = Logger.getLogger("dev.twinwire");
    logger.setFilter(record -> !lines.add(record.getMessage()));
    try {
      connect(client);
      connect(client);
    } finally {
      logger.setFilter(null);
    }
    assertThat(lines)
        .containsExactly(
            "the connection to 10.0.0.1:7000 falls back to tcp (sim: nobody listens there)");
    assertThat(client.statistics().fallbacks()).isEqualTo(2);
  }

  @Test
  void aPeerWithoutANicIsReachedWithinASecondThoughThatPathIsSilent() {
    serverHost.removeDevice();
    listen(tcpOnly(serverHost));
    assertFallsBackBetween(250, 270);
  }

  @Test
  void aBlockedNicIsGivenUpAtTheStatedBound() {
    listen(both(serverHost));
    simulation.link(serverHost, clientHost).partition();
    assertFallsBackBetween(2250, 2270);
  }

  @Test
  void aPeerWithLittlePatienceIsReachedAllTheSame() {
    listen(both(serverHost, Settings.builder().connectTimeout(Duration.ofMillis(300)).build()));
    simulation.link(serverHost, clientHost).partition();
    assertFallsBackBetween(550, 900);
  }

  @Test
  void fallingBackFitsIntoTheConnectsOwnDeadline() {
    listen(both(serverHost));
    simulation.link(serverHost, clientHost).partition();
    Endpoint endpoint = client.connect(address);
    client.setTimeout(endpoint.connectRequest(), Duration.ofSeconds(1).toNanos());
    pass(Duration.ofMillis(320));
    assertThat(endpoint.state()).isEqualTo(Endpoint.State.OPEN);
  }

  @Test
  void aPauseOfTheWorkerIsNotHeldAgainstItsNic() {
    Worker server =
        listen(both(serverHost, Settings.builder().peerTimeout(Duration.ofSeconds(1)).build()));
    Endpoint peer = connect(tcpOnly(simulation.addNode())).endpoint();
    RemoteRegion region =
        RemoteRegion.of(
            server.expose(server.allocate(8).segment(), EnumSet.of(Right.ATOMIC)).descriptor());
    long regions = server.statistics().regions();
    peer.fetchAndAdd(region, 0, 1, Completion.IGNORE);
    until(() -> server.statistics().regions() > regions);
    running.remove(server);
    pass(Duration.ofSeconds(3));
    running.add(server);
    assertThat(await(peer::flush).status()).isEqualTo(Status.DONE);
  }

  @Test
  void aBusyPeerKeepsItsBestPath() {
    Worker server = listen(both(serverHost));
    running.remove(server);
    Endpoint endpoint = client.connect(address);
    pass(Duration.ofSeconds(6));
    running.add(server);
    until(() -> endpoint.state() == Endpoint.State.OPEN && server.statistics().endpoints() == 1);
    assertThat(endpoint.path()).isEqualTo("sim");
    assertThat(accepted).hasSize(1);
  }

  @Test
  void aPeerWithoutANicIsFoundWhenItStartsDuringTheConnect() {
    serverHost.removeDevice();
    Worker server = tcpOnly(serverHost);
    Endpoint endpoint = client.connect(address);
    pass(Duration.ofSeconds(1));
    listen(server);
    pass(Duration.ofMillis(300));
    assertThat(endpoint.state()).isEqualTo(Endpoint.State.OPEN);
  }

  @Test
  void aConnectThatTimesOutGivesEachPathsReason() {
    pipes.boot(serverHost);
    simulation.link(serverHost, clientHost).stall();
    Result failed = connect(client);
    assertThat(failed.status()).isEqualTo(Status.UNREACHABLE);
    assertThat(failed.detail())
        .contains("sim: the peer did not answer", "tcp: nobody listens there");
  }

  /** The simulator's NIC is atomic against the CPU as well, so the test asks who did the work. */
  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void theNicCarriesOutTheAtomicsThatComeOverTcp(boolean toOneEndpoint) {
    Worker server = listen(both(serverHost));
    Endpoint peer = connect(tcpOnly(simulation.addNode())).endpoint();
    Buffer memory = server.allocate(800);
    memory.segment().fill((byte) 0);
    EnumSet<Right> rights = EnumSet.of(Right.ATOMIC);
    Exposure exposure =
        toOneEndpoint
            ? accepted.getFirst().expose(memory.segment(), rights)
            : server.expose(memory.segment(), rights);
    await(accepted.getFirst()::flush);
    RemoteRegion region = RemoteRegion.of(exposure.descriptor());
    for (int word = 0; word < 100; word++) {
      peer.fetchAndAdd(region, (long) Long.BYTES * word, word, Completion.IGNORE);
    }
    await(peer::flush);
    assertThat(await(done -> peer.compareAndSwap(region, 792, 99, -1, done)).value()).isEqualTo(99);
    assertThat(memory.segment().toArray(JAVA_LONG)).startsWith(0, 1, 2).endsWith(98, -1);
    assertThat(((Inspection) server).hits(Probe.ATOMIC_RELAYED)).isEqualTo(101);

    exposure.close();
    assertThat(await(done -> peer.fetchAndAdd(region, 0, 1, done)).status())
        .isEqualTo(Status.PEER_FAILED);
    assertThat(memory.segment().get(JAVA_LONG, 0)).isZero();
  }

  @Test
  void anAtomicThatTheNicCannotCarryOutFailsAndIsNotLeftToTheCpu() {
    Worker server = listen(both(serverHost));
    Endpoint peer = connect(tcpOnly(simulation.addNode())).endpoint();
    Buffer memory = server.allocate(Long.BYTES);
    memory.segment().fill((byte) 0);
    RemoteRegion region =
        RemoteRegion.of(server.expose(memory.segment(), EnumSet.of(Right.ATOMIC)).descriptor());
    serverHost.setPortActive(false);
    assertThat(await(done -> peer.fetchAndAdd(region, 0, 1, done)).status())
        .isEqualTo(Status.PEER_FAILED);
    serverHost.setPortActive(true);
    Endpoint next = connect(tcpOnly(simulation.addNode())).endpoint();
    assertThat(await(done -> next.fetchAndAdd(region, 0, 1, done)))
        .extracting(Result::status, Result::value)
        .containsExactly(Status.DONE, 0L);
  }

  private void assertFallsBackBetween(long leastMillis, long mostMillis) {
    Duration start = simulation.elapsed();
    Result connected = connect(client);
    assertThat(connected.isDone()).as(connected.detail()).isTrue();
    assertThat(simulation.elapsed().minus(start).toMillis()).isBetween(leastMillis, mostMillis);
    assertThat(connected.endpoint().path()).isEqualTo("tcp");
    assertThat(client.statistics().fallbacks()).isEqualTo(1);
  }

  private Worker both(SimNode host) {
    return both(host, Settings.defaults());
  }

  private Worker both(SimNode host, Settings settings) {
    running.add(Twinwire.open(List.of(host.backend(), pipes.backend(host)), settings).newWorker());
    return running.getLast();
  }

  private Worker tcpOnly(SimNode host) {
    running.add(Twinwire.open(pipes.backend(host), Settings.defaults()).newWorker());
    return running.getLast();
  }

  private Worker listen(Worker worker) {
    worker.listen(PORT, incoming -> accepted.add(incoming.accept()));
    return worker;
  }

  private Result connect(Worker from) {
    return await(done -> from.connect(address, NO_TOKEN, done).connectRequest());
  }

  private Result await(ToLongFunction<Completion> request) {
    List<Result> results = new ArrayList<>();
    assertThat(request.applyAsLong(result -> results.add(result.copy()))).isNotEqualTo(Worker.BUSY);
    until(() -> !results.isEmpty());
    return results.getFirst();
  }

  private void pass(Duration time) {
    Duration end = simulation.elapsed().plus(time);
    until(() -> simulation.elapsed().compareTo(end) >= 0);
  }

  private void until(BooleanSupplier condition) {
    while (!condition.getAsBoolean()) {
      if (running.stream().mapToInt(Worker::progress).sum() == 0) {
        assertThat(simulation.elapsed()).isLessThan(Duration.ofMinutes(1));
        simulation.advance(Duration.ofNanos(Math.min(simulation.nanosToNextEvent(), 1_000_000)));
      }
    }
  }
}
