package dev.twinwire.netty;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class SpinnerTest {
  private static final long MILLI = 1_000_000;

  private long now;
  private long yieldNanos = 1000;
  private int yields;
  private final Spinner spinner = new Spinner(() -> now, this::giveWay, 50_000);

  private void giveWay() {
    now += yieldNanos;
    yields++;
  }

  /** Has work come every 100 microseconds, and returns how often a poll found it. */
  private int work(long nanos) {
    int hits = 0;
    for (long end = now + nanos; now < end; now += 100_000) {
      hits += spinner.spin(() -> true) ? 1 : 0;
    }
    return hits;
  }

  @Test
  void itPollsForItsTimeAndNoLonger() {
    assertThat(spinner.spin(() -> false)).isFalse();
    assertThat(now).isEqualTo(50_000);
    assertThat(spinner.spin(() -> now >= 60_000)).isTrue();
    assertThat(now).isEqualTo(60_000);
  }

  @Test
  void aTimeOfZeroTurnsItOff() {
    assertThat(new Spinner(() -> now, this::giveWay, 0).spin(() -> true)).isFalse();
    assertThat(yields).isZero();
  }

  @Test
  void oneLostSliceDoesNotStopIt() {
    yieldNanos = 3 * MILLI;
    assertThat(spinner.spin(() -> true)).isFalse();
    yieldNanos = 1000;
    assertThat(spinner.spin(() -> true)).isTrue();
  }

  @Test
  void aBusyHostCostsFewSlicesAndPollingResumesAfterwards() {
    yieldNanos = 3 * MILLI;
    work(10_000 * MILLI);
    assertThat(yields).isLessThan(25);

    yieldNanos = 0;
    work(1000 * MILLI);
    assertThat(work(10 * MILLI)).isEqualTo(100);
  }
}
