package dev.twinwire.testkit.tutorial;

import static org.assertj.core.api.Assertions.assertThat;

import dev.twinwire.testkit.Runs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;

/** The story of docs/testing.md: both bugs are found, shrunk and replayed. */
class TutorialTest {
  private static final String TEST = "everyAdditionCountsOnce";

  static final class ForgetfulSample extends RegisterTest {
    @Override
    Primary newPrimary() {
      return new Primary.Forgetful();
    }
  }

  static final class HastySample extends RegisterTest {
    @Override
    Primary newPrimary() {
      return new Primary.Hasty();
    }
  }

  @Test
  void retryThatIsAppliedTwiceIsFoundAndShrunkToOneFault() throws IOException {
    Runs series = Runs.of(ForgetfulSample.class, TEST);
    assertThat(series.failure()).hasMessageContainingAll("expected: <", "1 fault", "It replays");
    assertThat(Files.readString(Path.of(series.reported("Timeline: (.*)"))))
        .contains("node primary", "addition 1", "call of handler 1 to primary:7000", "reply to")
        .contains(series.reported("  1\\. (.*)"));
  }

  @Test
  void replayedFaultThatNeverStrikesIsAWarning() {
    Runs struck = Runs.of(RegisterTest.class, TEST, "seed=1", "faults=kill:2:1428@2o2+0");
    Runs missed = Runs.of(RegisterTest.class, TEST, "seed=1", "faults=kill:2:1428@2o9999+0");

    assertThat(struck.passed()).isOne();
    assertThat(struck.warnings()).isEmpty();
    assertThat(missed.warnings()).singleElement().asString().contains("only 0 of the 1 faults");
  }

  @Test
  void earlyAcknowledgementIsFoundAndItsFaultsAloneReplayIt() {
    Runs series = Runs.of(HastySample.class, TEST);
    assertThat(series.failure()).hasMessageContainingAll("expected: <", "primary", "restart it");
    assertThat(series.reported("(\\d+) fault")).isIn("1", "2");
    String seed = "seed=" + series.reported("-Dtwinwire.seed=(\\S+)");

    Runs replay =
        Runs.of(HastySample.class, TEST, seed, "faults=" + series.reported("faults=(\\S+)"));
    assertThat(replay.failure().getCause()).hasMessage(series.failure().getCause().getMessage());
    assertThat(replay.reported("  1\\. (.*)")).isEqualTo(series.reported("  1\\. (.*)"));
    assertThat(Runs.of(HastySample.class, TEST, seed, "faults=none").passed()).isOne();
  }
}
