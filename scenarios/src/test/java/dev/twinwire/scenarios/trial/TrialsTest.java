package dev.twinwire.scenarios.trial;

import static org.assertj.core.api.Assertions.assertThat;

import dev.twinwire.scenarios.trial.Trials.Verdict;
import java.util.List;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class TrialsTest {
  @Test
  void everyKindPassesAndRepeats() {
    List<Verdict> first = round(0);

    assertThat(first).filteredOn(verdict -> verdict.failure() != null).isEmpty();
    assertThat(first).map(Verdict::digest).doesNotHaveDuplicates();
    assertThat(round(0)).isEqualTo(first);
  }

  @Test
  void theRoundsWithCrowdsPass() {
    List<Verdict> verdicts = Stream.of(round(1), round(2)).flatMap(List::stream).toList();

    assertThat(verdicts).map(Verdict::name).contains("too-many-strangers", "too-many-requests");
    assertThat(verdicts).filteredOn(verdict -> verdict.failure() != null).isEmpty();
  }

  private static List<Verdict> round(long number) {
    long length = Trials.roundLength();
    return LongStream.range(number * length, (number + 1) * length).mapToObj(Trials::run).toList();
  }
}
