package dev.twinwire.sim;

import java.util.EnumSet;
import java.util.Set;

/**
 * How long each stage of work takes. Random durations are what reorders independent events. The
 * seed also makes whole stages slow, since some bugs need a stage to lose many races in a row.
 */
final class Pace {
  enum Stage {
    PACKET(200, 2),
    WIRE(1_000, 16),
    ANSWER(1_000, 16),
    COMPLETION(1_000, 16),
    CONNECTION(10_000, 16);

    final int nanos;
    final int slowFactor;

    Stage(int nanos, int slowFactor) {
      this.nanos = nanos;
      this.slowFactor = slowFactor;
    }
  }

  private static final int OUTLIER_ODDS = 32;
  private static final int OUTLIER_FACTOR = 16;

  private final Dice dice;
  private final Set<Stage> slow = EnumSet.noneOf(Stage.class);

  Pace(Dice dice) {
    this.dice = dice;
    for (Stage stage : Stage.values()) {
      if (dice.below(3) == 0) {
        slow.add(stage);
      }
    }
  }

  long nanos(Stage stage) {
    int bound = slow.contains(stage) ? stage.nanos * stage.slowFactor : stage.nanos;
    return 1L + dice.below(dice.below(OUTLIER_ODDS) == 0 ? bound * OUTLIER_FACTOR : bound);
  }
}
