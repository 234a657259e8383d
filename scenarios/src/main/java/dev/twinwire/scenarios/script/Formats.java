package dev.twinwire.scenarios.script;

import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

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
    if (!FIRST_PROFILES.contains(header.device())) {
      return 3;
    }

    return neededBy(
        Stream.concat(
            header.modes().stream(), header.settings().stream().map(Header.Assignment::setting)));
  }

  static int neededBy(Step step) {
    if (step.has(Field.PARTS) && List.of(Verb.CALL, Verb.ANSWER).contains(step.verb())) {
      return 2;
    }
    return neededBy(
        Stream.concat(
            Stream.of(step.verb(), step.choice(Field.HANDLER, Handler.REPLY)),
            step.fields().stream()));
  }

  private static int neededBy(Stream<Enum<?>> words) {
    return words.anyMatch(SINCE_2::contains) ? 2 : 1;
  }
}
