package dev.twinwire.core.settings;

import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** How keywords are spelled, compared and suggested. */
public final class Words {
  private static final int LONGEST_COMPARED = 64;

  private Words() {}

  /** Returns a constant as a script spells it: {@code TIMED_OUT} is {@code timed-out}. */
  public static String of(Enum<?> constant) {
    return constant.name().toLowerCase(Locale.ROOT).replace('_', '-');
  }

  /** Compares keywords, ignoring letter case, hyphens and underscores. */
  public static boolean same(String one, String other) {
    return fold(one).equals(fold(other));
  }

  public static <T> @Nullable T find(String word, List<T> choices, Function<T, String> spelling) {
    for (T choice : choices) {
      if (same(word, spelling.apply(choice))) {
        return choice;
      }
    }
    return null;
  }

  /** Names the closest choice if there is a close one, and otherwise all of them. */
  public static String suggest(String word, List<String> choices) {
    return choices.stream()
        .filter(choice -> distance(fold(word), fold(choice)) <= Math.min(2, word.length() / 2))
        .min(Comparator.comparingInt(choice -> distance(fold(word), fold(choice))))
        .map(choice -> "did you mean '" + choice + "'?")
        .orElseGet(() -> "expected one of: " + String.join(", ", choices));
  }

  /** Returns the closest of at least one choice, however far that is. A part counts as close. */
  public static String nearest(String word, List<String> choices) {
    // No choice is long, and a long word would only make the comparison slow.
    String folded = fold(word.substring(0, Math.min(word.length(), LONGEST_COMPARED)));
    return Collections.min(
        choices,
        Comparator.comparingInt((String choice) -> fold(choice).contains(folded) ? 0 : 1)
            .thenComparingInt(choice -> distance(folded, fold(choice))));
  }

  private static String fold(String word) {
    return word.toLowerCase(Locale.ROOT).replace("-", "").replace("_", "");
  }

  static int distance(String from, String to) {
    int[] row = new int[to.length() + 1];
    Arrays.setAll(row, column -> column);
    for (int i = 1; i <= from.length(); i++) {
      int diagonal = row[0]++;
      for (int j = 1; j <= to.length(); j++) {
        int replace = diagonal + (from.charAt(i - 1) == to.charAt(j - 1) ? 0 : 1);
        diagonal = row[j];
        row[j] = Math.min(replace, Math.min(row[j], row[j - 1]) + 1);
      }
    }
    return row[to.length()];
  }
}
