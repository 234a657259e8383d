package dev.twinwire.sim;

/** The seeded source of every choice: SplitMix64, so that no JDK release can change a run. */
final class Dice {
  private long state;

  Dice(long seed) {
    state = mix(seed);
  }

  long next() {
    state += 0x9E3779B97F4A7C15L;
    return mix(state);
  }

  /** Returns a number from 0 up to, but not including, the bound. */
  int below(int bound) {
    return (int) (((next() >>> 32) * bound) >>> 32);
  }

  static long mix(long value) {
    long z = (value ^ (value >>> 30)) * 0xBF58476D1CE4E5B9L;
    z = (z ^ (z >>> 27)) * 0x94D049BB133111EBL;
    return z ^ (z >>> 31);
  }
}
