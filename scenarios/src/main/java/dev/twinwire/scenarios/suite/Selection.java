package dev.twinwire.scenarios.suite;

import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Picks cases by the names that a user gave. */
public final class Selection {
  private Selection() {}

  /**
   * Returns the cases that match any pattern, in the suite's order; with no pattern, all of them.
   * In a pattern, {@code *} stands for any text.
   *
   * @throws IllegalArgumentException if a pattern matches nothing
   */
  public static <T> List<T> of(List<T> cases, Function<T, String> nameOf, List<String> patterns) {
    if (patterns.isEmpty()) {
      return cases;
    }
    Predicate<String> wanted = _ -> false;
    for (String pattern : patterns) {
      Predicate<String> matches = compile(pattern);
      if (cases.stream().map(nameOf).noneMatch(matches)) {
        throw new IllegalArgumentException("no case is named '" + pattern + "'");
      }
      wanted = wanted.or(matches);
    }
    Predicate<String> any = wanted;
    return cases.stream().filter(each -> any.test(nameOf.apply(each))).toList();
  }

  private static Predicate<String> compile(String pattern) {
    String regex =
        Arrays.stream(pattern.split("\\*+", -1))
            .map(Pattern::quote)
            .collect(Collectors.joining(".*"));
    return Pattern.compile(regex, Pattern.CASE_INSENSITIVE).asMatchPredicate();
  }
}
