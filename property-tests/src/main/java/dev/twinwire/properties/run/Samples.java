package dev.twinwire.properties.run;

import java.util.List;
import java.util.stream.Stream;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.RandomDistribution;
import net.jqwik.api.RandomGenerator;

/**
 * The building blocks of samples. A step means something in every state, because it picks its
 * target modulo what is live. Lists of such steps shrink far better than actions that depend on the
 * state.
 */
public final class Samples {
  private Samples() {}

  /** Returns any number in this range, both ends included, each as likely as the next. */
  public static Arbitrary<Integer> between(int least, int most) {
    return Arbitraries.integers()
        .between(least, most)
        .withDistribution(RandomDistribution.uniform());
  }

  /** Returns a number for {@link #pick}. */
  public static Arbitrary<Integer> picks() {
    return between(0, 59);
  }

  /** Returns true once in so many times, and shrinks to false. */
  public static Arbitrary<Boolean> oneIn(int times) {
    return between(1, times).map(number -> number == times);
  }

  /** Returns lists of steps, where each length is as likely as the next. */
  public static <T> Arbitrary<List<T>> steps(int most, Arbitrary<T> step) {
    return Arbitraries.fromGeneratorWithSize(size -> {
      RandomGenerator<T> generator = step.generator(size);
      return random ->
          new ShrinkableSteps<>(
              Stream.generate(() -> new ShrinkableSteps.Step<>(generator.next(random)))
                  .limit(random.nextInt(most + 1))
                  .toList());
    });
  }

  /** Returns the one that a step means, of a list that is not empty. */
  public static <T> T pick(List<T> live, int pick) {
    return live.get(pick % live.size());
  }
}
