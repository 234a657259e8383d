package dev.twinwire;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.twinwire.sim.Profile;
import dev.twinwire.sim.Resources;
import dev.twinwire.sim.SimNode;
import dev.twinwire.sim.Simulation;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Workers on real NICs' profiles, whose queues count against {@code ulimit -l}. */
class PinLimitTest {
  @ParameterizedTest
  @CsvSource({
    "mlx5,8192,800",
    "bnxt,8192,75",
    "irdma,8192,100",
    "qedr,8192,140",
    "mana,8192,110",
    "mlx5-64k,8192,70",
    "mlx5,320,1",
    "bnxt,320,1",
    "irdma,320,1",
    "qedr,320,1",
    "mana,320,1",
    "mlx5-64k,1280,1",
    "bnxt-64k,1280,1",
    "irdma-64k,1280,1",
    "qedr-64k,1280,1",
    "mana-64k,1280,1"
  })
  void holdsEndpointsThatAllWork(String name, long limitKib, int endpoints) {
    Profile profile = Profile.named(name);
    Simulation simulation = Simulation.create(1, profile.withPinLimit(limitKib << 10));
    try (Crowd crowd = new Crowd(simulation, Settings.builder(), UnaryOperator.identity())) {
      crowd.server.handle(1, call -> call.reply(call.body()));
      Worker clients =
          crowd.worker(simulation.addNode("clients", profile).backend(), Settings.builder());
      List<Pair.Slot> calls = new ArrayList<>();
      for (Endpoint endpoint : crowd.connect(clients, endpoints)) {
        calls.add(Crowd.call(endpoint, 1, calls.size() % 50 == 0 ? 200_000 : 5_000));
      }
      crowd.settle();
      assertThat(calls)
          .allSatisfy(call ->
              assertThat(call.result.orThrow().body())
                  .extracting(MemorySegment::byteSize)
                  .isIn(200_000L, 5_000L));
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"mlx5", "bnxt", "irdma", "qedr", "mana"})
  void aWorkerEitherHasRoomForAnEndpointOrSaysWhatItNeeds(String name) {
    int refused = 0;
    for (long limitKib = 0; limitKib < 320; limitKib += 8) {
      try (Simulation simulation =
          Simulation.create(1, Profile.named(name).withPinLimit(limitKib << 10))) {
        SimNode node = simulation.addNode();
        Twinwire twinwire = Twinwire.open(node.backend(), Settings.defaults());
        Worker worker = null;
        try {
          worker = twinwire.newWorker();
        } catch (LimitException e) {
          refused++;
          assertThat(e)
              .hasMessageContainingAll("is " + limitKib + " KiB", "320 KiB", "ulimit -l unlimited");
          assertThatThrownBy(twinwire::newSharedWorker).isInstanceOf(LimitException.class);
        }
        if (worker != null) {
          worker.connect(worker.listen(0, Incoming::accept).address()).close();
        }
        twinwire.close();
        assertThat(node.resources()).isEqualTo(Resources.NONE);
      }
    }
    assertThat(refused).isBetween(1, 30);
  }
}
