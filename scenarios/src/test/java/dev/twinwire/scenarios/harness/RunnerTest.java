package dev.twinwire.scenarios.harness;

import static org.assertj.core.api.Assertions.assertThat;

import dev.twinwire.scenarios.suite.CaseResult;
import java.lang.foreign.MemorySegment;
import org.junit.jupiter.api.Test;

/** The harness must be able to fail: each test gives it a scenario that is wrong in one way. */
class RunnerTest {
  private final Runner runner = new Runner(Venue.simulated("rxe", 1), Runner.Options.DEFAULT);

  private String failureOf(Scenario.Body body) {
    CaseResult result = runner.run(Scenario.of("wrong", "", body));
    assertThat(result.status()).isEqualTo(CaseResult.Status.FAILED);
    return result.detail();
  }

  @Test
  @SuppressWarnings("MustBeClosedChecker") // The leak is the point.
  void aBufferThatIsNeverFreedFailsTheAudit() {
    assertThat(failureOf(cluster -> cluster.node("a").worker().allocate(777)))
        .contains("LeakException");
  }

  @Test
  void whatIsLeftBelowTheLibraryFailsTheAuditToo() {
    assertThat(failureOf(cluster -> cluster.host("a").host().map(4096)))
        .contains("4096 bytes are mapped");
  }

  @Test
  void aHangIsReportedWithWhatIsPending() {
    assertThat(failureOf(cluster -> cluster.link().a().discard(42).done()))
        .startsWith("waited 45 s for a's discard of tag 42")
        .contains("\na: ");
  }

  @Test
  void aCheckThatFailsInsideACallbackIsNotSwallowed() {
    Scenario.Body body =
        cluster -> cluster.link().a().flush().then(_ -> Check.that(false, "pigs fly")).await();

    assertThat(failureOf(body)).startsWith("expected that pigs fly");
  }

  @Test
  void aChunkInTheWrongPlaceIsNoticed() {
    MemorySegment memory = Payload.of(1, 200_000);
    Payload.verify(memory.asSlice(70_000), 1, 70_000);
    MemorySegment.copy(memory, 65_536, memory, 131_072, 4_096);

    assertThat(failureOf(_ -> Payload.verify(memory, 1))).contains("wrong at byte 131072");
    assertThat(failureOf(_ -> Payload.verifyUntouched(memory))).contains("was touched");
  }

  @Test
  void anUnmetNeedSkipsTheScenarioWithTheReason() {
    CaseResult result =
        runner.run(
            Scenario.of("real", "", _ -> Check.that(false, "it is skipped"), Need.REAL_HOST));

    assertThat(result.status()).isEqualTo(CaseResult.Status.SKIPPED);
    assertThat(result.detail()).isEqualTo(Need.REAL_HOST.reason());
  }
}
