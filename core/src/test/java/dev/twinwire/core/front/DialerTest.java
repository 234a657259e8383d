package dev.twinwire.core.front;

import static dev.twinwire.core.front.Pair.bytes;
import static dev.twinwire.core.front.Pair.failure;
import static dev.twinwire.core.front.Pair.text;
import static org.assertj.core.api.Assertions.assertThat;

import dev.twinwire.Effect;
import dev.twinwire.Endpoint;
import dev.twinwire.Settings;
import dev.twinwire.SharedEndpoint;
import dev.twinwire.SharedWorker;
import dev.twinwire.Twinwire;
import dev.twinwire.sim.SimNode;
import dev.twinwire.sim.Simulation;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

/** How a reconnecting endpoint finds its peer among simulated nodes, which may die. */
class DialerTest {
  private static final int PORT = 7000;

  @Test
  void pausesGrowToABoundAndTheSeedDecidesTheirJitter() {
    List<Long> pauses = pauses(1);
    assertThat(pauses).hasSizeGreaterThan(30).isEqualTo(pauses(1)).isNotEqualTo(pauses(2));
    for (int i = 0; i < pauses.size(); i++) {
      long full = Math.min(50L << Math.min(i, 10), 2000);
      assertThat(pauses.get(i)).as("pause %d", i).isBetween(full / 2, full);
    }
  }

  /** Returns the milliseconds between look-ups in a minute, after which it is closed. */
  private static List<Long> pauses(long seed) {
    List<Long> times = new ArrayList<>();
    try (Simulation simulation = Simulation.create(seed)) {
      var backend =
          Tapped.backend(
              simulation.addNode().backend(),
              call -> {
                if (call.equals("Host.resolve")) {
                  assertThat(Callbacks.mayWait()).as("off the progress thread").isTrue();
                  times.add(simulation.elapsed().toMillis());
                }
              });
      try (Twinwire client = Twinwire.open(backend, Settings.defaults())) {
        SharedEndpoint endpoint = client.newSharedWorker().reconnecting("nobody", PORT);
        simulation.advance(Duration.ofMinutes(1));
        endpoint.close();
        int before = times.size();
        simulation.advance(Duration.ofMinutes(1));
        assertThat(times).hasSize(before);
      }
    }
    List<Long> pauses = new ArrayList<>();
    for (int i = 1; i < times.size(); i++) {
      pauses.add(times.get(i) - times.get(i - 1));
    }
    return pauses;
  }

  @Test
  void triesEachAddressOfANameThatChanges() throws Exception {
    try (Simulation simulation = Simulation.create(1);
        Twinwire client = open(simulation.addNode())) {
      SharedEndpoint endpoint = client.newSharedWorker().reconnecting("store", PORT);
      assertThat(failure(endpoint::flush).detail()).contains("store:7000", "cannot resolve");

      SimNode silent = simulation.addNode("store");
      SimNode late = simulation.addNode("store");
      silent.powerOff();
      assertThat(failure(endpoint::flush).detail())
          .contains(silent.address().getHostAddress(), late.address().getHostAddress());

      serve(late, "first");
      assertThat(text(endpoint.call(1, bytes(0)))).isEqualTo("first");
      assertThat(endpoint.remoteAddress().getAddress()).isEqualTo(late.address());

      late.kill();
      silent.restart();
      serve(silent, "second");
      simulation.advance(Duration.ofSeconds(1));
      assertThat(text(endpoint.call(1, bytes(0)))).isEqualTo("second");
    }
  }

  @Test
  void flushDoesNotVouchForSendsThatWereLostWithTheirConnection() throws Exception {
    try (Simulation simulation = Simulation.create(1);
        Twinwire client = open(simulation.addNode())) {
      SimNode node = simulation.addNode("store");
      serve(node, "");
      SharedEndpoint endpoint = client.newSharedWorker().reconnecting("store", PORT);
      endpoint.flush();
      node.powerOff();
      endpoint.send(1, bytes(8));
      node.restart();
      serve(node, "");
      simulation.advance(Duration.ofSeconds(20));
      assertThat(endpoint.state()).isEqualTo(Endpoint.State.OPEN);
      assertThat(failure(endpoint::flush).effect()).isEqualTo(Effect.UNKNOWN);
      endpoint.flush();
    }
  }

  /** The server ends with its node. */
  private static void serve(SimNode node, String answer) {
    SharedWorker server = open(node).newSharedWorker();
    server.handle(1, call -> call.reply(text(answer)));
    server.listen(PORT);
  }

  private static Twinwire open(SimNode node) {
    return Twinwire.open(node.backend(), Settings.defaults());
  }
}
