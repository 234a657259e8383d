package dev.twinwire.sim;

import static org.assertj.core.api.Assertions.assertThat;

import dev.twinwire.spi.Host;
import dev.twinwire.spi.Region;
import dev.twinwire.spi.WorkStatus;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class DeterminismTest {
  private record Run(long digest, List<TraceEvent> trace) {}

  /** Two threads play ping-pong, partly from memory whose real alignment is given. */
  private static Run pingPong(Simulation.Builder builder, int misalignment) {
    try (Arena arena = Arena.ofConfined();
        Pair pair = new Pair(builder).connect()) {
      MemorySegment own = arena.allocate(12_288, 4096).asSlice(misalignment, 5_000).fill((byte) 9);
      Region region = pair.a.domain.register(own, Set.of());
      pair.a.node.start(
          "ping",
          () -> {
            for (int i = 0; i < 10; i++) {
              pair.a.receive(i);
              pair.a.send(i, region, 5_000);
              assertThat(pair.a.awaitCompletion().status()).isEqualTo(WorkStatus.SUCCESS);
              assertThat(pair.a.awaitCompletion().status()).isEqualTo(WorkStatus.SUCCESS);
            }
          });
      pair.b.node.start(
          "pong",
          () -> {
            for (int i = 0; i < 10; i++) {
              pair.b.receive(i);
              assertThat(pair.b.awaitCompletion().length()).isEqualTo(5_000);
              pair.b.send(i, 5_000);
              assertThat(pair.b.awaitCompletion().status()).isEqualTo(WorkStatus.SUCCESS);
            }
          });
      pair.sim.run();
      assertThat(pair.a.memory.asSlice(0, 5_000).mismatch(own)).isEqualTo(-1);
      pair.sim.note(pair.a.node, "pinned " + pair.a.node.resources().pinnedBytes());
      return new Run(pair.sim.digest(), pair.sim.trace());
    }
  }

  @ParameterizedTest
  @MethodSource("dev.twinwire.sim.Profile#all")
  void sameSeedGivesTheSameTraceWhateverTheRealAddressesAndClockOrigin(Profile profile) {
    for (long seed = 0; seed < 10; seed++) {
      Simulation.Builder builder = Simulation.builder().seed(seed).profile(profile).trace(true);
      Run first = pingPong(builder, 0);
      assertThat(first.trace()).isNotEmpty();
      assertThat(pingPong(builder.clockOrigin(Long.MAX_VALUE - 1_000), 4_000)).isEqualTo(first);
    }
  }

  @Test
  void otherSeedsGiveOtherDigests() {
    assertThat(
            LongStream.range(0, 20)
                .map(seed -> pingPong(Simulation.builder().seed(seed), 0).digest()))
        .doesNotHaveDuplicates();
  }

  @Test
  void keepingTheTraceDoesNotChangeTheRun() {
    Run bare = pingPong(Simulation.builder(), 0);
    Run tail = pingPong(Simulation.builder().traceLimit(5), 0);
    assertThat(bare.trace()).isEmpty();
    assertThat(tail.digest()).isEqualTo(bare.digest());
    assertThat(tail.trace())
        .hasSize(5)
        .last()
        .extracting(TraceEvent::kind)
        .isEqualTo(TraceEvent.Kind.NOTE);
  }

  @Test
  void clockWraps() {
    try (Simulation sim = Simulation.builder().clockOrigin(Long.MAX_VALUE - 5).build()) {
      Host host = sim.addNode().backend().host();
      sim.advance(Duration.ofNanos(10));
      assertThat(host.nanoTime()).isEqualTo(Long.MIN_VALUE + 4);
      assertThat(sim.elapsed()).isEqualTo(Duration.ofNanos(10));
    }
  }
}
