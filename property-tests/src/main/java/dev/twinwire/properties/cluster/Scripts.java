package dev.twinwire.properties.cluster;

import dev.twinwire.core.settings.Quantity;
import dev.twinwire.properties.run.Samples;
import dev.twinwire.scenarios.exec.Target;
import dev.twinwire.scenarios.fuzz.Generator;
import dev.twinwire.scenarios.script.Dialect;
import dev.twinwire.scenarios.script.Field;
import dev.twinwire.scenarios.script.Header;
import dev.twinwire.scenarios.script.MemoryKind;
import dev.twinwire.scenarios.script.Script;
import dev.twinwire.scenarios.script.Step;
import dev.twinwire.scenarios.script.Type;
import dev.twinwire.scenarios.script.Verb;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;

/**
 * Scripts whose steps come straight from the vocabulary's tables, so that they also reach
 * combinations that the fuzzer's own generator never makes.
 */
final class Scripts {
  private static final int MOST_FIELDS =
      Stream.of(Verb.values())
          .mapToInt(verb -> verb.arguments().size() + Dialect.BARE.options(verb).size())
          .max()
          .orElseThrow();
  private static final long LARGEST_BYTES = 20_000;
  private static final Set<Field> REPEATING = Set.of(Field.VARY, Field.BY, Field.AGAIN);

  /** A step that is independent of all others: it picks what it names by index. */
  private record Action(Verb verb, List<Integer> picks) {}

  private Scripts() {}

  /** Returns scripts with the settings and verbs that suit the target. */
  static Arbitrary<Script> of(Target target) {
    Arbitrary<Header> headers =
        Arbitraries.longs().map(seed -> Generator.generate(seed, target, 0).header());
    EnumSet<Verb> all = EnumSet.complementOf(EnumSet.of(Verb.REPEAT, Verb.END));
    all.removeIf(
        verb -> !Dialect.BARE.allows(verb) || verb.isExpectation() || !target.reproduces(verb));
    Arbitrary<Verb> verbs =
        Arbitraries.oneOf(Arbitraries.of(Verb.SEND, Verb.RECEIVE, Verb.STEP), Arbitraries.of(all));
    Arbitrary<List<Integer>> picks =
        Arbitraries.integers().between(0, 1 << 16).list().ofSize(MOST_FIELDS);
    Arbitrary<List<Action>> actions =
        Samples.steps(120, Combinators.combine(verbs, picks).as(Action::new));
    return Combinators.combine(headers, actions).as(Scripts::script);
  }

  private static Script script(Header header, List<Action> actions) {
    List<Step> steps = new ArrayList<>();
    for (Action action : actions) {
      Verb verb = action.verb();
      Step.Builder step = Step.of(verb);
      List<Field> fields =
          Stream.concat(verb.arguments().stream(), Dialect.BARE.options(verb).stream()).toList();
      for (int i = 0; i < fields.size(); i++) {
        Field field = fields.get(i);
        int pick = action.picks().get(i);
        if (field == Field.AS || verb.arguments().contains(field)) {
          fill(step, field, pick, action, header, steps);
        } else if (pick % 5 == 4 && !REPEATING.contains(field)) {
          fill(step, field, pick / 5, action, header, steps);
        }
      }
      if (step.has(Field.INTO_BLOCK)) {
        step.without(Field.INTO_MEMORY);
      }
      steps.add((step.has(Field.IN) ? step.without(Field.MEMORY) : step.without(Field.AT)).build());
    }
    return new Script(header, steps);
  }

  private static void fill(
      Step.Builder step, Field field, int pick, Action action, Header header, List<Step> earlier) {
    switch (field.type()) {
      case Type.Node node -> step.with(field, node(field, node, pick, action, header.nodes()));
      case Type.NewName _ -> step.with(field, "n" + earlier.size());
      case Type.Name name -> {
        List<Step> live =
            earlier.stream().filter(s -> s.verb().defines().contains(name.kind())).toList();
        step.with(
            field,
            live.isEmpty() ? "none" : live.reversed().get(pick % live.size()).word(Field.AS));
      }
      case Type.Amount amount -> step.with(field, amount(field, amount, pick));
      case Type.Choice choice -> {
        Enum<?>[] choices = choice.choices().getEnumConstants();
        Enum<?> picked = choices[pick % choices.length];
        step.with(field, picked == MemoryKind.SPARSE ? MemoryKind.ARENA : picked);
      }
      default -> step.with(field);
    }
  }

  private static String node(
      Field field, Type.Node type, int pick, Action action, List<String> nodes) {
    int own = action.picks().getFirst() % nodes.size();
    if (field == Field.NODE) {
      return nodes.get(own);
    }
    return type.orAny() && pick % 3 == 2
        ? Script.ANY
        : nodes.get((own + 1 + pick % (nodes.size() - 1)) % nodes.size());
  }

  private static long amount(Field field, Type.Amount type, int pick) {
    long value =
        type.quantity() == Quantity.SIZE
            ? pick % LARGEST_BYTES
            : type.quantity() == Quantity.TIME
                ? pick * 10_000L
                : field == Field.COUNT ? pick % 50 : pick % 3;
    return Math.clamp(value, type.least(), type.most());
  }
}
