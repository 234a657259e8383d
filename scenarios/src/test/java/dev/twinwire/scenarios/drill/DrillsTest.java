package dev.twinwire.scenarios.drill;

import static org.assertj.core.api.Assertions.assertThat;

import dev.twinwire.scenarios.trial.Trials.Verdict;
import java.util.List;
import java.util.function.LongPredicate;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class DrillsTest {
  @Test
  void everyKindPassesAndRepeats() {
    List<Verdict> first = twoRounds();

    assertThat(first).filteredOn(verdict -> verdict.failure() != null).isEmpty();
    assertThat(twoRounds()).isEqualTo(first);
  }

  @Test
  void onlyThePreemptedCopyShowsARace() throws Exception {
    var copy =
        (LongPredicate)
            new PreemptingLoader(getClass().getClassLoader())
                .loadClass(CarelessPinBudget.class.getName())
                .getConstructor()
                .newInstance();

    assertThat(LongStream.range(0, 40).filter(new CarelessPinBudget())).isEmpty();
    assertThat(LongStream.range(0, 40).filter(copy)).isNotEmpty();
  }

  private static List<Verdict> twoRounds() {
    return LongStream.range(0, 2L * Drills.roundLength()).mapToObj(Drills::run).toList();
  }
}
