package dev.twinwire.verbs;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class YieldingTest {
  private int yields;

  private int yieldsInManyEmptyPolls(Yielding yielding) {
    yields = 0;
    for (int i = 0; i < 10 * Yielding.EMPTY_POLLS; i++) {
      yielding.onEmptyPoll();
    }
    return yields;
  }

  @Test
  void softwareGetsTheCpuOnlyForAWhileAfterTraffic() {
    Yielding yielding = new Yielding(true, () -> yields++);
    assertThat(yieldsInManyEmptyPolls(yielding)).isZero();
    yielding.onTraffic();
    assertThat(yieldsInManyEmptyPolls(yielding)).isEqualTo(Yielding.EMPTY_POLLS);
  }

  @Test
  void hardwareNeverCostsASystemCall() {
    Yielding yielding = new Yielding(false, () -> yields++);
    yielding.onTraffic();
    assertThat(yieldsInManyEmptyPolls(yielding)).isZero();
  }
}
