package dev.twinwire;

import static org.assertj.core.api.Assertions.assertThat;

import dev.twinwire.core.inspect.Inspection;
import dev.twinwire.core.inspect.Probe;
import dev.twinwire.sim.Profile;
import dev.twinwire.sim.SimNode;
import dev.twinwire.sim.Simulation;
import dev.twinwire.sim.TraceEvent;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Many peers on the one receive queue of a NIC. */
class SharedQueueTest {
  private static final int EACH = 64;

  private static Crowd crowd(String profile, Settings.Builder settings) {
    Simulation simulation =
        Simulation.builder().profile(Profile.named(profile)).trace(true).build();
    return new Crowd(simulation, settings, UnaryOperator.identity());
  }

  private static Settings.Builder roomy() {
    return Settings.builder().endpointUnexpectedMessages(EACH);
  }

  private static List<Pair.Slot> burst(List<Endpoint> endpoints) {
    List<Pair.Slot> flushes = new ArrayList<>();
    for (Endpoint endpoint : endpoints) {
      for (int i = 0; i < EACH; i++) {
        endpoint.send(1, Crowd.body(8), Completion.IGNORE);
      }
      flushes.add(new Pair.Slot());
      endpoint.flush(flushes.getLast());
    }
    return flushes;
  }

  @ParameterizedTest
  @CsvSource({"rxe,1", "rxe,8", "rxe,1000", "mlx5,1000", "irdma,100"})
  void aPausedReceiverKeepsEverySender(String profile, int senders) {
    try (Crowd crowd = crowd(profile, roomy().sharedReceiveBuffers(2))) {
      Worker clients =
          crowd.worker(Settings.builder().coalescing(false).peerTimeout(Duration.ofSeconds(1)));
      List<Endpoint> endpoints = crowd.connect(clients, senders);
      List<Pair.Slot> flushes = burst(endpoints);
      crowd.work(Duration.ofSeconds(6));
      assertThat(endpoints).extracting(Endpoint::state).containsOnly(Endpoint.State.OPEN);
      crowd.settle();
      assertThat(flushes).extracting(flush -> flush.result.status()).containsOnly(Status.DONE);
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {8, 100, 1000})
  void busyPeersAreSeldomTurnedAwayFromASlowReceiver(int senders) {
    try (Crowd crowd = crowd("mlx5", roomy())) {
      List<Endpoint> endpoints =
          crowd.connect(crowd.worker(Settings.builder().coalescing(false)), senders);
      burst(endpoints);
      for (int turn = 0;
          turn < 100_000 && crowd.server.statistics().unexpectedMessages() < (long) senders * EACH;
          turn++) {
        crowd.work(Duration.ofNanos(200_000));
        crowd.server.progress();
      }
      assertThat(crowd.server.statistics().unexpectedMessages()).isEqualTo((long) senders * EACH);
      List<TraceEvent> trace = crowd.simulation.trace();
      assertThat(trace.getFirst().index()).as("the first event that was kept").isZero();
      long refused = trace.stream().filter(event -> event.text().equals("RNR")).count();
      assertThat(refused).isLessThan((long) senders * EACH / 20);
    }
  }

  @Test
  void aPeerThatIsBusyAloneGetsTheWholeWindow() {
    try (Crowd crowd = crowd("mlx5", Settings.builder())) {
      Endpoint last =
          crowd.connect(crowd.worker(Settings.builder().coalescing(false)), 300).getLast();
      crowd.server.handle(1, call -> call.reply(Crowd.body(0)));
      for (int round = 0; round < 150; round++) {
        for (int i = 0; i < EACH; i++) {
          Crowd.call(last, 1, 8);
        }
        crowd.run(Duration.ofMillis(20));
      }
      assertThat(((Inspection) crowd.running.getLast()).ledger(last).packets().available())
          .isGreaterThan(16);
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 16})
  void buffersThatDyingPeersHadHalfFilledComeBack(int buffers) {
    try (Crowd crowd = withFewBuffers(buffers)) {
      Endpoint quiet = crowd.client();
      killInMidPacket(crowd, 100);
      assertThat(call(crowd, quiet)).isEqualTo(Status.DONE);
      assertThat(((Inspection) crowd.server).hits(Probe.LOST_RECEIVE_RECLAIMED)).isGreaterThan(20);
    }
  }

  @Test
  void aFrozenPeerIsNotPromptedOutOfItsCreditsAndCannotStarveTheOthers() {
    try (Crowd crowd = withFewBuffers(8)) {
      Endpoint frozen = crowd.client();
      Worker its = crowd.running.removeLast();
      killInMidPacket(crowd, 10);

      crowd.running.add(its);
      assertThat(call(crowd, frozen)).isEqualTo(Status.DONE);
      assertThat(crowd.server.statistics().creditStalls()).isZero();

      crowd.running.remove(its);
      killInMidPacket(crowd, 100);
      assertThat(call(crowd, crowd.client())).isEqualTo(Status.DONE);
    }
  }

  private static Crowd withFewBuffers(int buffers) {
    Crowd crowd =
        crowd(
            "rxe",
            Settings.builder()
                .sharedReceiveBuffers(buffers)
                .maxEndpoints(4)
                .packetWindow(4)
                .peerTimeout(Duration.ofSeconds(1)));
    crowd.server.handle(1, call -> call.reply(Crowd.body(0)));
    return crowd;
  }

  private static Status call(Crowd crowd, Endpoint endpoint) {
    Pair.Slot call = Crowd.call(endpoint, 1, 8);
    crowd.settle();
    return call.result.status();
  }

  /** The first 4 KiB of each victim's packet get through, and the rest never does. */
  private static void killInMidPacket(Crowd crowd, int victims) {
    for (int death = 0; death < victims; death++) {
      SimNode node = crowd.simulation.addNode();
      Worker victim =
          crowd.worker(
              node.backend(),
              Settings.builder().sharedReceiveBuffers(2).peerTimeout(Duration.ofSeconds(1)));
      Endpoint endpoint = crowd.connect(victim);
      boolean[] armed = {true};
      crowd.simulation.observeDma((at, _, _, length, write) -> {
        if (armed[0] && write && length == 4096) {
          armed[0] = false;
          crowd.simulation.link(node, at).partition();
        }
      });
      endpoint.send(1, Crowd.body(8000), Completion.IGNORE);
      crowd.run(Duration.ofSeconds(4));
      assertThat(endpoint.state()).isEqualTo(Endpoint.State.CLOSED);
      crowd.running.remove(victim);
    }
  }
}
