package dev.twinwire.scenarios.script;

import dev.twinwire.core.settings.Setting;
import dev.twinwire.core.settings.Words;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** Refuses what a dialect has the words for, but cannot carry out. */
final class DialectRules {
  /** The checks of shared workers and remote memory do not know these limits. */
  private static final Set<Setting> BARE_SETTINGS =
      Set.of(
          Setting.MAX_UNEXPECTED_MESSAGES,
          Setting.ENDPOINT_UNEXPECTED_MESSAGES,
          Setting.SHARED_UNEXPECTED_MESSAGES,
          Setting.MAX_CALL_BYTES,
          Setting.MAX_OPEN_CALLS);

  private static final Set<Outcome> OF_REMOTE_MEMORY =
      Set.copyOf(EnumSet.range(Outcome.FULL, Outcome.IN_DOUBT));
  private static final Set<Field> OF_A_FUTURE = Set.of(Field.SLOW, Field.THROWS);

  private DialectRules() {}

  /** Checks the header as it is after this line. */
  static void check(Header header, int line) {
    if (!header.paths().isEmpty()
        && (header.dialect() != Dialect.BARE || header.device() == Header.Profile.TCP)) {
      throw new ScriptException(line, 1, "'paths' needs bare workers, and the profile of a NIC");
    }
    if (header.dialect() == Dialect.BARE) {
      return;
    }
    if (header.dialect().verbs().isEmpty()) {
      if (header.age() > 0
          || !header.settings().isEmpty()
          || header.modes().stream().anyMatch(mode -> mode != Header.Mode.LENIENT)) {
        throw new ScriptException(line, 1, header.dialect().description + " has only a seed");
      }
      return;
    }
    Stream.of(
            header.age() > 0 ? Stream.of("age") : Stream.<String>empty(),
            Stream.of(header.device()).filter(Header.Profile.TCP::equals).map(_ -> "profile tcp"),
            header.modes().stream().filter(Header.Mode.NO_EXTENSIONS::equals).map(Words::of),
            header.settings().stream()
                .map(Header.Assignment::setting)
                .filter(BARE_SETTINGS::contains)
                .map(Words::of))
        .flatMap(words -> words)
        .findFirst()
        .ifPresent(word -> {
          throw new ScriptException(
              line, 1, header.dialect().description + " cannot have '" + word + "'");
        });
  }

  static void check(Dialect dialect, Step step) {
    if (step.verb() == Verb.EXPECT) {
      checkOutcome(dialect, step, step.choice(Field.OUTCOME, Outcome.DONE));
      step.choices(Field.OR).forEach(other -> checkOutcome(dialect, step, (Outcome) other));
    }
    switch (dialect) {
      case SHARED -> {
        checkThreads(step);
        checkShared(step);
      }
      case REMOTE_MEMORY -> {
        exclude(step, Field.STREAMED, Field.BLANK);
        need(step, Field.THROWS, Field.STREAMED);
      }
      case BARE, TCP_TRIAL, DRILL, STREAM_DRILL -> {}
    }
  }

  private static void checkOutcome(Dialect dialect, Step step, Outcome outcome) {
    step.require(
        outcome == Outcome.DONE
            || OF_REMOTE_MEMORY.contains(outcome) == (dialect == Dialect.REMOTE_MEMORY),
        "'" + Words.of(outcome) + "' is no outcome in " + dialect.description);
  }

  private static void checkThreads(Step step) {
    OF_A_FUTURE.forEach(field -> exclude(step, Field.BLOCKING, field));
    if (step.verb() != Verb.INTERRUPT) {
      exclude(step, Field.WHEN, Field.THREAD);
    }
    for (Field field : List.of(Field.BLOCKING, Field.TIMEOUT, Field.SLOW, Field.THROWS)) {
      exclude(step, Field.RECONNECTING, field);
    }
    step.require(
        step.verb() != Verb.ANSWER || !step.has(Field.BLOCKING), "an answer has no blocking form");
    step.require(
        !step.has(Field.TIMEOUT)
            || !List.of(Verb.ANSWER, Verb.REVOKE, Verb.ABORT).contains(step.verb()),
        "a shared worker takes no time-out for this step");
  }

  private static void checkShared(Step step) {
    MemoryKind memory = step.choice(Field.MEMORY, MemoryKind.POOL);
    step.require(
        memory != MemoryKind.RAW && memory != MemoryKind.SPARSE,
        "a 'shared' script has no " + Words.of(memory) + " memory");
    step.require(
        step.amount(Field.TAG) == (int) step.amount(Field.TAG) && step.amount(Field.TAG) >= 0,
        "in a 'shared' script a tag is 0 to " + Integer.MAX_VALUE);
    exclude(step, Field.CONFINED, Field.MEMORY);
    exclude(step, Field.LENT, Field.BLOCKING_HANDLER);
    exclude(step, Field.NO_ANSWER, Field.HANDLER);
    need(step, Field.NO_ANSWER, Field.BLOCKING_HANDLER);
    need(step, Field.DEAD_ADDRESSES, Field.RECONNECTING);
  }

  private static void exclude(Step step, Field one, Field other) {
    step.require(
        !step.has(one) || !step.has(other),
        "write either '" + Words.of(one) + "' or '" + Words.of(other) + "'");
  }

  private static void need(Step step, Field field, Field needed) {
    step.require(
        !step.has(field) || step.has(needed),
        "'" + Words.of(field) + "' needs '" + Words.of(needed) + "'");
  }
}
