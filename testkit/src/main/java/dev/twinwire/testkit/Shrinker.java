package dev.twinwire.testkit;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.Function;

/**
 * Looks for the fewest faults that give the same failure. Leaving one out changes the timing of all
 * that follows, so a fault that mattered may then miss its moment. When nothing more can be left
 * out, the rest are therefore also tried a little earlier and later.
 */
final class Shrinker {
  private static final int NUDGES = 120;

  private final Function<List<Strike>, Trial> run;
  private final BooleanSupplier hasTime;
  private final Set<List<Strike>> tried = new HashSet<>();
  private final Random random = new Random(0);
  private Trial best;

  Shrinker(Trial failed, Function<List<Strike>, Trial> run, BooleanSupplier hasTime) {
    best = failed;
    this.run = run;
    this.hasTime = hasTime;
  }

  Trial shrink() {
    if (!best.strikes().isEmpty() && !improves(List.of())) {
      do {
        leaveOut();
      } while (best.strikes().size() > 1 && nudge());
    }
    return best;
  }

  /** Drops runs of faults, from halves down to single ones. */
  private void leaveOut() {
    int chunk = Math.ceilDiv(best.strikes().size(), 2);
    while (chunk > 0) {
      boolean improved = false;
      for (int end = best.strikes().size(); end > 0; end -= chunk) {
        List<Strike> rest = new ArrayList<>(best.strikes());
        end = Math.min(end, rest.size());
        rest.subList(Math.max(0, end - chunk), end).clear();
        improved |= improves(rest);
      }
      chunk = chunk == 1 && improved ? 1 : chunk / 2;
    }
  }

  private boolean nudge() {
    for (int i = 0; i < NUDGES; i++) {
      List<Strike> rest = new ArrayList<>(best.strikes());
      int size = random.nextBoolean() ? rest.size() - 1 : Math.min(1 + i % 2, rest.size() - 1);
      while (rest.size() > size) {
        rest.remove(random.nextInt(rest.size()));
      }
      // Without the retries that the others caused, the same step has a lower number.
      double share = random.nextBoolean() ? 1 : random.nextDouble();
      rest.replaceAll(strike -> nudged(strike, share));
      if (improves(rest)) {
        return true;
      }
    }
    return false;
  }

  private Strike nudged(Strike strike, double share) {
    long ordinal = strike.anchor().ordinal();
    long earlier = (long) Math.ceil(ordinal * share) - random.nextInt(3);
    long lag = random.nextBoolean() ? strike.lag() : random.nextLong(strike.lag() + 8);
    return strike.movedTo(Math.max(Math.min(ordinal, 1), earlier), lag);
  }

  private boolean improves(List<Strike> fewer) {
    if (!hasTime.getAsBoolean() || !tried.add(fewer)) {
      return false;
    }
    Trial trial = run.apply(fewer);
    boolean same = trial.failedLike(best);
    best = same ? trial : best;
    return same;
  }
}
