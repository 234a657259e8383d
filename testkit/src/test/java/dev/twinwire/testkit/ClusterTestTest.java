package dev.twinwire.testkit;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The extension passes what is right, and fails what is wrong with a message that helps. */
class ClusterTestTest {
  private static Runs run(String method, String... settings) {
    return Runs.of(Samples.class, method, settings);
  }

  @ParameterizedTest
  @CsvSource({
    "echoes, backend=sim, 5",
    "echoes, seeds=7, 7",
    "echoes, seed=-12345, 1",
    "echoes, backend=tcp, 1",
    "findsANodeByItsName, backend=sim, 1",
    "findsANodeByItsName, backend=tcp, 1",
    "doesNotSeeTheGarbageCollector, backend=sim, 1",
    "survivesFaults, backend=sim, 3",
    "survivesFaults, backend=tcp, 1",
    "killsPartitionsAndRestarts, backend=sim, 6"
  })
  void soundTestPassesOnceForEachSeed(String method, String setting, long runs) {
    Runs result = run(method, setting);
    assertThat(result.failures()).isEmpty();
    assertThat(result.passed()).isEqualTo(runs);
  }

  @Test
  void firstFailureEndsTheSeriesAndSaysHowToRepeatIt() {
    Runs result = run("failsOnSeedThree");
    assertThat(result.passed()).isEqualTo(3);
    assertThat(result.failure())
        .hasMessageStartingWith("seed 3 on sim/rxe failed")
        .hasMessageContainingAll("-Dtwinwire.seed=3", "Samples#failsOnSeedThree");
    assertThat(run("failsOnSeedThree", "seed=3").failure())
        .hasMessage(result.failure().getMessage());
  }

  @Test
  void seedDecidesTheWholeRun() {
    Throwable first = run("showsItsDigest", "seed=8").failure().getCause();
    assertThat(first).hasMessageStartingWith(Samples.DIGEST);
    for (int again = 0; again < 5; again++) {
      assertThat(run("showsItsDigest", "seed=8").failure().getCause())
          .hasMessage(first.getMessage());
    }
    assertThat(run("showsItsDigest", "seed=10").failure().getCause().getMessage())
        .isNotEqualTo(first.getMessage());
  }

  @ParameterizedTest
  @CsvSource({
    "programThrowsWhileTheTestWaits, backend=sim, program \"sender\" of client threw java.lang.ArithmeticException",
    "programThrowsWhileTheTestWaits, backend=tcp, program \"sender\" of client threw java.lang.ArithmeticException",
    "programThrowsAfterTheTestReturns, backend=sim, a bug",
    "daemonThrowsWhenStopped, backend=sim, a bug in the shutdown",
    "leaksABuffer, backend=sim, 12345",
    "leaksABuffer, backend=tcp, 12345",
    "leaksABareWorker, backend=sim, found leaks",
    "freesExposedMemory, backend=sim, STALE_DMA on server",
    "waitsForTheWrongTag, patience=30000, waits for: receive of tag 2",
    "waitsForTheWrongTag, backend=tcp, Samples.waitsForTheWrongTag",
    "waitsOnALatch, patience=300, CountDownLatch.await",
    "waitsOnAForeignFuture, patience=300, CompletableFuture.join",
    "retriesForEver, patience=1000, not finished after 1 s"
  })
  void brokenTestFailsWithTheCause(String method, String setting, String cause) {
    assertThat(run(method, setting).failure()).hasMessageContainingAll(cause, "-Dtwinwire.seed=0");
  }

  @Test
  void faultThatARealBackendLacksSkipsTheTest() {
    Runs result = run("killsPartitionsAndRestarts", "backend=tcp");
    assertThat(result.failures()).isEmpty();
    assertThat(result.skipped()).isEqualTo(1);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "backend=carrier-pigeon",
        "seeds=0",
        "seed=three",
        "faults=gremlins",
        "failOnForeignThreads=maybe"
      })
  void badSettingFailsAndIsNamed(String setting) {
    Runs result = run("echoes", setting);
    assertThat(result.passed()).isZero();
    assertThat(result.failure()).hasMessageContainingAll(setting.split("=", -1));
  }

  @Test
  void setUpAndTearDownRunInTheClusterBeforeTheAudit() {
    Runs result = Runs.of(Samples.WithLifecycle.class, "usesTheBuffer");
    assertThat(result.failures()).isEmpty();
    assertThat(result.passed()).isEqualTo(2);
  }
}
