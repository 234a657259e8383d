package dev.twinwire.core.util;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

/** The spinner on a made-up host, whose clock wraps and whose yields take what the test says. */
class SpinnerTest {
  private static final long MICROSECOND = 1_000;
  private static final long SLICE = 3_000_000;
  private static final long SECOND = 1_000_000_000;

  private long now = Long.MAX_VALUE - SECOND;
  private long yieldNanos = MICROSECOND;
  private int yields;
  private final Spinner spinner = spinner(50 * MICROSECOND);

  @Test
  void pollsForItsTimeOrTheCallersLimit() {
    assertThat(spinner.spin(SECOND, () -> false)).isFalse();
    assertThat(yields).isEqualTo(50);
    assertThat(spinner.spin(10 * MICROSECOND, () -> false)).isFalse();
    assertThat(yields).isEqualTo(60);
    assertThat(spinner(0).spin(SECOND, () -> true)).isFalse();
    assertThat(yields).isEqualTo(60);
  }

  @Test
  void busyCoresCostItUnderOnePercentOfTheTime() {
    yieldNanos = SLICE;
    waitAgainAndAgain(10 * SECOND);
    assertThat(yields * SLICE).isLessThan(10 * SECOND / 100);
  }

  @Test
  void spinsAgainWithinASecondOfTheCoresBeingFree() {
    yieldNanos = SLICE;
    waitAgainAndAgain(10 * SECOND);
    yieldNanos = MICROSECOND;
    waitAgainAndAgain(SECOND);
    assertThat(waitAgainAndAgain(SECOND)).as("sleeps").isZero();
  }

  @Test
  void rareLongYieldsDoNotStopIt() {
    for (int round = 0; round < 100; round++) {
      yieldNanos = round % 2 == 0 ? SLICE : SECOND;
      assertThat(spinner.spin(SECOND, () -> true)).isTrue();
      yieldNanos = MICROSECOND;
      assertThat(waitAgainAndAgain(SECOND / 20)).as("sleeps").isZero();
    }
  }

  /** Returns how many of the waits would have slept. */
  private int waitAgainAndAgain(long nanos) {
    int sleeps = 0;
    for (long start = now; now - start < nanos; now += 100 * MICROSECOND) {
      sleeps += spinner.spin(SECOND, () -> true) ? 0 : 1;
    }
    return sleeps;
  }

  private Spinner spinner(long spinNanos) {
    Runnable yielder =
        () -> {
          yields++;
          now += yieldNanos;
        };
    return new Spinner(() -> now, yielder, spinNanos);
  }
}
