package dev.twinwire.tcp;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class LullTest {
  private static final long POLL_NANOS = 1_000;

  private final Lull lull = new Lull();
  private long now;

  @Test
  void sleepsUnlessAPayloadIsUnderWay() {
    assertThat(lull.isWorthPolling(now)).isFalse();
    lull.onInput(true);
    lull.onInput(false);
    assertThat(lull.isWorthPolling(now)).isFalse();
  }

  @Test
  void staysAwakeThroughAFastStream() {
    assertThat(polledOf(1000, 30_000)).isEqualTo(1000 * 30_000);
  }

  @Test
  void givesUpOnASenderThatStalls() {
    assertThat(polledOf(1, 1_000_000_000)).isEqualTo(Lull.LONGEST_NANOS);
  }

  @Test
  void hardlyPollsForASlowStreamAndRecoversWhenItSpeedsUp() {
    assertThat(polledOf(10_000, 1_000_000)).isLessThan(25 * Lull.LONGEST_NANOS);
    polledOf(Lull.MOST_SKIPS, 30_000);
    assertThat(polledOf(100, 30_000)).isEqualTo(100 * 30_000);
  }

  /** Returns how long it polls for pieces that are so far apart. */
  private long polledOf(int pieces, long gapNanos) {
    long polled = 0;
    for (int i = 0; i < pieces; i++) {
      lull.onInput(true);
      long next = now + gapNanos;
      for (; now < next && lull.isWorthPolling(now); now += POLL_NANOS) {
        polled += POLL_NANOS;
      }
      now = next;
    }
    return polled;
  }
}
