package dev.twinwire.cli.perf;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.twinwire.Completion;
import dev.twinwire.Settings;
import dev.twinwire.Twinwire;
import dev.twinwire.Worker;
import java.io.ByteArrayInputStream;
import java.lang.foreign.MemorySegment;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PerfPartsTest {
  private static final long SECOND = 1_000_000_000;

  @Test
  void verificationFindsAnyWrongByteAndAStaleMessage() {
    byte[] bytes = new byte[21];
    MemorySegment memory = MemorySegment.ofArray(bytes);
    Pattern.fill(memory, 5);
    Pattern.check(memory, 5);

    assertThatThrownBy(() -> Pattern.check(memory, 6)).hasMessageContaining("message 6");
    for (int i = 0; i < bytes.length; i++) {
      bytes[i] ^= 1;
      assertThatThrownBy(() -> Pattern.check(memory, 5)).isInstanceOf(PerfException.class);
      bytes[i] ^= 1;
    }
  }

  @ParameterizedTest
  @CsvSource({"16, is wrong at offset 0", "9, 9 bytes instead of 16"})
  void aReceiveRefusesWhatTheOtherEndShouldNotHaveSent(int length, String complaint) {
    try (Twinwire context = Twinwire.open(Settings.builder().backend("sim").build())) {
      Worker worker = context.newWorker();
      InetSocketAddress address =
          worker
              .listen(
                  0,
                  incoming ->
                      incoming
                          .accept()
                          .send(1, MemorySegment.ofArray(new byte[length]), Completion.IGNORE))
              .address();
      Slot slot =
          new Slot(
              worker,
              worker.connect(address),
              MemorySegment.ofArray(new byte[16]),
              1,
              true,
              true,
              Patience.of(context.host(), Duration.ofMinutes(1)));

      slot.receive(0);

      assertThatThrownBy(slot::await).hasMessageContaining(complaint);
    }
  }

  @Test
  void aPlanSurvivesItsTokenAndAStrangersTokenIsRefused() {
    Plan plan = new Plan(Plan.Test.RATE, 77, 3, Plan.Memory.HEAP, true, false);

    assertThat(Plan.fromToken(plan.toToken())).isEqualTo(plan);
    assertThatThrownBy(() -> Plan.fromToken(new byte[] {1, 2}))
        .isInstanceOf(IllegalArgumentException.class);
  }

  @Test
  void warmUpLastsUntilTheCompilersAreQuiet() {
    WarmUp warmUp = new WarmUp(Duration.ofMinutes(1), 8);
    warmUp.addRound(100, 2 * SECOND, 0);
    assertThat(warmUp.isOver()).as("too few calls to have been compiled").isFalse();
    warmUp.addRound(100_000, 18 * SECOND, 5 * SECOND);
    warmUp.addRound(100_000, 2 * SECOND, 0);
    assertThat(warmUp.isOver()).as("a long compilation may be under way").isFalse();
    warmUp.addRound(100_000, 4 * SECOND, 0);
    assertThat(warmUp.isOver()).isTrue();
  }

  @Test
  void aWarmClientMeasuresOnceMoreForEachLine() {
    List<Figures> reports = new ArrayList<>();
    try (Twinwire context = Twinwire.open(Settings.builder().backend("tcp").build())) {
      BothEnds.run(
          context,
          new Plan(Plan.Test.RATE, 8, 4, Plan.Memory.POOL, true, true),
          new Schedule(Duration.ZERO, 10, Duration.ZERO),
          Pace.forEachLine(new ByteArrayInputStream(new byte[] {'\n', 'x', '\n'}), reports::add));
    }

    assertThat(reports).extracting(Figures::iterations).containsExactly(10L, 10L, 10L);
  }

  @Test
  void warmUpOutlastsBusyCompilersButNotATrickle() {
    WarmUp warmUp = new WarmUp(Duration.ofMinutes(1), 8);
    warmUp.addRound(100_000, SECOND, 0);
    warmUp.addRound(100_000, SECOND, SECOND / 10);
    assertThat(warmUp.isOver()).isFalse();
    for (int round = 0; round < 10; round++) {
      warmUp.addRound(10_000, SECOND / 10, round == 9 ? SECOND / 100 : 0);
    }
    assertThat(warmUp.isOver()).isTrue();
  }

  @Test
  void warmUpEndsAtItsLimit() {
    WarmUp warmUp = new WarmUp(Duration.ofSeconds(1), 8);
    warmUp.addRound(1, SECOND, SECOND);
    assertThat(warmUp.isOver()).isTrue();
  }
}
