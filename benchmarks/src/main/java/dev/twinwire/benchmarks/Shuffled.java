package dev.twinwire.benchmarks;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;

/**
 * Hands out 0 to count - 1 again and again, in a seeded order that defeats the CPU's prefetcher.
 */
final class Shuffled {
  private final int[] order;
  private int next;

  Shuffled(int count) {
    List<Integer> numbers = new ArrayList<>();
    for (int i = 0; i < count; i++) {
      numbers.add(i);
    }
    Collections.shuffle(numbers, new Random(1));
    order = numbers.stream().mapToInt(Integer::intValue).toArray();
  }

  int next() {
    next = next + 1 == order.length ? 0 : next + 1;
    return order[next];
  }
}
