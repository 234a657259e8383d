package dev.twinwire.scenarios.script;

import dev.twinwire.core.settings.Setting;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/** What each version of the text format has added. No word has ever changed its meaning. */
final class Formats {
  private static final Set<Enum<?>> SINCE_2 =
      Set.of(
          Verb.FAIL,
          Verb.HOLD_MEMORY,
          Field.LENT,
          Field.ECHO,
          Field.CODE,
          Field.INTO,
          Field.INTO_MEMORY,
          Field.INTO_BLOCK,
          Handler.UNTIL_CANCELLED,
          Header.Mode.NO_EXTENSIONS,
          Setting.ENDPOINT_UNEXPECTED_MESSAGES,
          Setting.SHARED_UNEXPECTED_MESSAGES);

  private static final Set<Enum<?>> SINCE_4 =
      Set.of(
          Header.Profile.TCP,
          Verb.FILL,
          Verb.REPEAT,
          Verb.END,
          Verb.EXPECT_MEMORY,
          Field.SLOW,
          Field.SLOW_HANDLER,
          Field.AGAIN,
          Field.VARY,
          Field.BY,
          Field.OR,
          Field.NOT_BEFORE,
          Field.WITHIN,
          Field.FIRST_PART,
          MemoryKind.SPARSE);

  private static final Set<Setting> SINCE_7 =
      Set.of(Setting.STREAM_BUFFER_BYTES, Setting.SHARED_STREAM_BYTES);

  private static final int LINKS_BEFORE_4 = 8;

  private static final Set<Header.Profile> FIRST_PROFILES =
      Set.of(Header.Profile.RXE, Header.Profile.STRICT, Header.Profile.TINY);

  private Formats() {}

  /** Returns the oldest format that has all its words, so that the most releases can read it. */
  static int neededBy(Script script) {
    return script.steps().stream()
        .mapToInt(Formats::neededBy)
        .reduce(neededBy(script.header()), Math::max);
  }

  static int neededBy(Header header) {
    if (header.dialect() == Dialect.STREAM_DRILL
        || header.settings().stream().anyMatch(each -> SINCE_7.contains(each.setting()))) {
      return 7;
    }
    if (!header.paths().isEmpty()) {
      return 6;
    }
    if (header.dialect() == Dialect.DRILL) {
      return 5;
    }
    List<Enum<?>> words = new ArrayList<>(header.modes());
    words.add(header.device());
    header.settings().forEach(assignment -> words.add(assignment.setting()));
    int least =
        header.age() > 0 || header.dialect() != Dialect.BARE
            ? 4
            : FIRST_PROFILES.contains(header.device()) ? 1 : 3;
    return Math.max(least, neededBy(words));
  }

  static int neededBy(Step step) {
    if (step.has(Field.NIC_ONLY)) {
      return 6;
    }
    if (step.amount(Field.LINK) > LINKS_BEFORE_4
        || Math.max(step.amount(Field.OFFSET), step.amount(Field.LENGTH)) > Script.MAX_SIZE_BYTES) {
      return 4;
    }
    List<Enum<?>> words = new ArrayList<>(step.fields());
    words.add(step.verb());
    for (Field field : step.fields()) {
      if (step.value(field) instanceof Enum<?> choice) {
        words.add(choice);
      }
    }
    boolean gathers =
        step.has(Field.PARTS) && List.of(Verb.CALL, Verb.ANSWER).contains(step.verb());
    return Math.max(gathers ? 2 : 1, neededBy(words));
  }

  private static int neededBy(List<Enum<?>> words) {
    if (words.stream().anyMatch(SINCE_4::contains)) {
      return 4;
    }
    return words.stream().anyMatch(SINCE_2::contains) ? 2 : 1;
  }
}
