package dev.twinwire.scenarios.fuzz;

import java.util.List;
import java.util.SplittableRandom;

/** Seeded choices. */
final class Dice {
  private final SplittableRandom random;

  Dice(long seed) {
    random = new SplittableRandom(seed);
  }

  boolean oneIn(int times) {
    return random.nextInt(times) == 0;
  }

  int below(int bound) {
    return random.nextInt(bound);
  }

  long between(long least, long most) {
    return random.nextLong(least, most + 1);
  }

  /** Returns a number from 0 to {@code most} whose magnitude, not value, is uniform. */
  long magnitude(long most) {
    int bits = Long.SIZE - Long.numberOfLeadingZeros(most);
    return between(0, Math.min(most, (1L << below(bits + 1)) - 1));
  }

  long of(long... choices) {
    return choices[below(choices.length)];
  }

  <T> T of(List<T> choices) {
    return choices.get(below(choices.size()));
  }

  /** Picks from a list that is not empty, mostly near its end. */
  <T> T recent(List<T> choices) {
    return choices.get(choices.size() - 1 - (int) magnitude(choices.size() - 1));
  }
}
