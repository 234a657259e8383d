package dev.twinwire.scenarios.script;

import dev.twinwire.core.settings.Quantity;
import dev.twinwire.core.settings.Words;
import java.util.List;
import java.util.Locale;
import java.util.OptionalLong;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/** The words of one line, consumed from left to right. Errors point at the last word taken. */
final class Line {
  private static final Pattern WORD = Pattern.compile("[^\\s\\p{Z}\\uFEFF\\u200B=]+");
  private static final Pattern NAME = Pattern.compile("\\p{L}[\\p{L}\\p{M}\\d_.-]{0,39}");
  private static final int QUOTED_CHARS = 40;

  private final int number;
  private final List<MatchResult> words;
  private int next;

  Line(int number, String text) {
    int comment = text.indexOf('#');
    this.number = number;
    this.words = WORD.matcher(comment < 0 ? text : text.substring(0, comment)).results().toList();
  }

  int number() {
    return number;
  }

  boolean hasNext() {
    return next < words.size();
  }

  /** Takes the next word if it is this keyword. */
  boolean accept(String keyword) {
    boolean found = hasNext() && Words.same(words.get(next).group(), keyword);
    next += found ? 1 : 0;
    return found;
  }

  String word(String expected) {
    if (!hasNext()) {
      throw new ScriptException(
          number, words.getLast().end() + 1, "the line ends where it needs " + expected);
    }
    return words.get(next++).group();
  }

  /** Takes a name, in lower case. */
  String name(String expected) {
    String word = word(expected);
    if (!NAME.matcher(word).matches()) {
      throw error(
          quote(word) + " is not " + expected + ": use a letter, then up to 39 letters and digits");
    }
    return word.toLowerCase(Locale.ROOT);
  }

  <E extends Enum<?>> E choice(String what, List<E> choices) {
    List<String> spellings = choices.stream().map(Words::of).toList();
    String word = word("one of: " + String.join(", ", spellings));
    E choice = Words.find(word, choices, Words::of);
    if (choice == null) {
      throw error(quote(word) + " is not " + what + "; " + suggest(word, spellings));
    }
    return choice;
  }

  /** Takes a number, and its unit if that stands apart. */
  long amount(Quantity quantity) {
    String word = word(quantity.description);
    boolean unitFollows = hasNext() && quantity.worth(words.get(next).group()) != 0;
    OptionalLong value = quantity.parse(unitFollows ? word + " " + words.get(next).group() : word);
    if (value.isEmpty()) {
      throw error(quote(word) + " is not " + quantity.description);
    }
    next += unitFollows ? 1 : 0;
    return value.getAsLong();
  }

  void end() {
    if (hasNext()) {
      String extra = word("");
      throw error(quote(extra) + " is one word too many");
    }
  }

  /** Returns the column of the word that comes next. */
  int column() {
    return hasNext() ? words.get(next).start() + 1 : words.getLast().end() + 1;
  }

  ScriptException error(String cause) {
    return errorAt(words.get(Math.max(0, next - 1)).start() + 1, cause);
  }

  ScriptException errorAt(int column, String cause) {
    return new ScriptException(number, column, cause);
  }

  /** Quotes a user's word, cut short and without what a terminal would obey. */
  static String quote(String word) {
    String shown = word.length() > QUOTED_CHARS ? word.substring(0, QUOTED_CHARS) + "..." : word;
    return "'" + shown.replaceAll("\\p{C}", "?") + "'";
  }

  static String suggest(String word, List<String> choices) {
    return Words.suggest(word.substring(0, Math.min(word.length(), QUOTED_CHARS)), choices);
  }
}
