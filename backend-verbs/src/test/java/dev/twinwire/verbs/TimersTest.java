package dev.twinwire.verbs;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.twinwire.spi.QueuePairSpec;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TimersTest {
  private final QueuePairSpec.Builder spec = QueuePairSpec.builder(null);

  @ParameterizedTest
  @CsvSource({
    "PT0.01S, 11, 0",
    "PT0.3S, 14, 3",
    "PT2S, 16, 6",
    "PT5S, 17, 6",
    "PT10S, 17, 6",
    "PT15S, 18, 6",
    "PT30S, 19, 6",
    "PT60S, 20, 6",
    "P999999D, 20, 6",
    "PT0.000001S, 1, 0"
  })
  void theTriesFitTheTimeoutAndAreLongOnlyInALongOne(Duration timeout, int exponent, int retries) {
    Timers timers = Timers.of(spec.answerTimeout(timeout).build());
    assertThat(timers.ackTimeout()).isEqualTo(exponent);
    assertThat(timers.retries()).isEqualTo(retries);
  }

  @ParameterizedTest
  @CsvSource({
    "0, 1",
    "10, 1",
    "30, 3",
    "120, 7",
    "121, 8",
    "640, 12",
    "20480, 22",
    "491520, 31",
    "491521, 0"
  })
  void theRnrDelayIsRoundedUpToACodeOfTheSpecification(long micros, int code) {
    assertThat(Timers.of(spec.rnrDelay(Duration.ofNanos(micros * 1000)).build()).rnrTimer())
        .isEqualTo(code);
  }

  @Test
  void valuesThatNoCodeExpressesAreRefused() {
    assertThatThrownBy(() -> Timers.of(spec.rnrRetries(8).build()))
        .hasMessageContaining("rnrRetries");
    assertThatThrownBy(() -> Timers.of(spec.rnrRetries(7).answerTimeout(Duration.ZERO).build()))
        .hasMessageContaining("answerTimeout");
  }
}
