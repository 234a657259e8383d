package dev.twinwire.scenarios.harness;

import java.util.List;
import java.util.SplittableRandom;

/** Seeded choices. */
public final class Dice {
  private final SplittableRandom random;

  public Dice(long seed) {
    random = new SplittableRandom(seed);
  }

  public boolean oneIn(int times) {
    return random.nextInt(times) == 0;
  }

  public int below(int bound) {
    return random.nextInt(bound);
  }

  public long between(long least, long most) {
    return random.nextLong(least, most + 1);
  }

  /** Returns a number from 0 to {@code most} whose magnitude, not value, is uniform. */
  public long magnitude(long most) {
    int bits = Long.SIZE - Long.numberOfLeadingZeros(most);
    return between(0, Math.min(most, (1L << below(bits + 1)) - 1));
  }

  public long of(long... choices) {
    return choices[below(choices.length)];
  }

  public <T> T of(List<T> choices) {
    return choices.get(below(choices.size()));
  }

  /** Picks from a list that is not empty, mostly near its end. */
  public <T> T recent(List<T> choices) {
    return choices.get(choices.size() - 1 - (int) magnitude(choices.size() - 1));
  }
}
