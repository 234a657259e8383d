package dev.twinwire;

import static org.assertj.core.api.Assertions.assertThat;

import dev.twinwire.sim.Link;
import dev.twinwire.sim.Profile;
import dev.twinwire.sim.SimNode;
import dev.twinwire.sim.Simulation;
import java.time.Duration;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What a broken connection is blamed on. */
class TrueCauseTest {
  private static Crowd crowd(String profile, long seed) {
    Crowd crowd =
        new Crowd(
            Simulation.create(seed, Profile.named(profile)),
            Settings.builder().peerTimeout(Duration.ofMinutes(1)),
            UnaryOperator.identity());
    crowd.server.handle(1, call -> call.reply(Crowd.body(0)));
    return crowd;
  }

  private static Link linkOf(Crowd crowd) {
    return crowd.simulation.link(
        crowd.simulation.nodes().getFirst(), crowd.simulation.nodes().getLast());
  }

  private static Result call(Crowd crowd, Endpoint endpoint, int bytes) {
    Pair.Slot call = Crowd.call(endpoint, 1, bytes);
    crowd.run(Duration.ofSeconds(13));
    return call.result;
  }

  @ParameterizedTest
  @ValueSource(strings = {"rxe", "mlx5", "bnxt", "mana"})
  void aLinkThatDropsLargePacketsSuggestsTheMtu(String profile) {
    try (Crowd crowd = crowd(profile, 1)) {
      Endpoint endpoint = crowd.client();
      linkOf(crowd).limitPackets(1024);
      assertThat(call(crowd, endpoint, 900).status()).isEqualTo(Status.DONE);
      assertThat(call(crowd, endpoint, 5000).detail()).contains("retry exceeded", "MTU");
    }
  }

  @Test
  void silenceIsNeitherTheMtuNorABadKey() {
    for (int seed = 0; seed < 20; seed++) {
      try (Crowd crowd = crowd("bnxt", seed)) {
        Endpoint endpoint = crowd.client();
        int bytes = seed % 2 == 0 ? 100 : 5000;
        assertThat(call(crowd, endpoint, bytes).status()).isEqualTo(Status.DONE);
        linkOf(crowd).partition();
        assertThat(call(crowd, endpoint, bytes).detail()).endsWith("broke: retry exceeded");
      }
    }
  }

  @Test
  void aFrozenNicOfOnesOwnStillEndsItsRequests() {
    try (Crowd crowd = crowd("mlx5", 1)) {
      Endpoint endpoint = crowd.client();
      SimNode own = crowd.simulation.nodes().getLast();
      own.stall();
      assertThat(call(crowd, endpoint, 8).detail()).contains("has not answered");
      own.resume();
    }
  }
}
