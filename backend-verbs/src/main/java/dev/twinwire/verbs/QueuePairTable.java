package dev.twinwire.verbs;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Queue pairs by number. A lookup boxes nothing, since polling does one for each failed completion.
 */
final class QueuePairTable<T> {
  private final List<T> values = new ArrayList<>();
  private int[] numbers = new int[16];

  @Nullable T get(int number) {
    int index = indexOf(number);
    return index < 0 ? null : values.get(index);
  }

  /** Adds a number that is not in the table. */
  void add(int number, T value) {
    int index = -indexOf(number) - 1;
    if (values.size() == numbers.length) {
      numbers = Arrays.copyOf(numbers, 2 * numbers.length);
    }
    System.arraycopy(numbers, index, numbers, index + 1, values.size() - index);
    numbers[index] = number;
    values.add(index, value);
  }

  /** Removes a number that is in the table. */
  void remove(int number) {
    int index = indexOf(number);
    values.remove(index);
    System.arraycopy(numbers, index + 1, numbers, index, values.size() - index);
  }

  private int indexOf(int number) {
    return Arrays.binarySearch(numbers, 0, values.size(), number);
  }
}
