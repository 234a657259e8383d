package dev.twinwire.scenarios.fuzz;

import dev.twinwire.core.settings.Quantity;
import dev.twinwire.core.settings.Setting;
import dev.twinwire.scenarios.script.Dialect;
import dev.twinwire.scenarios.script.Field;
import dev.twinwire.scenarios.script.Header;
import dev.twinwire.scenarios.script.Script;
import dev.twinwire.scenarios.script.ScriptException;
import dev.twinwire.scenarios.script.ScriptParser;
import dev.twinwire.scenarios.script.Step;
import dev.twinwire.scenarios.script.Type;
import dev.twinwire.scenarios.script.Verb;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.LongStream;

/**
 * Makes a failing script as small as it can: fewer steps, then fewer nodes, options and settings,
 * then smaller numbers, and again until nothing helps.
 *
 * <p>A smaller script counts only if it fails with the same kind of message. Removing a step shifts
 * the schedule, so the shrinker also tries other seeds.
 */
public final class Shrinker {
  /** A script of up to this many steps is as good as a shorter one. */
  static final int READABLE_STEPS = 15;

  /** Removing a step shifts the schedule, so a short script gets further seeds to fail under. */
  private static final int RESEEDS = 6;

  private static final int MANY_RESEEDS = 32;
  private static final int RESEED_BELOW_STEPS = 48;
  private static final int SHORT_STEPS = 8;
  private static final int SMALLEST_PACKET_BYTES = 256;

  private final Predicate<Script> fails;
  private int attemptsLeft;
  private Script best;

  private Shrinker(Script script, Predicate<Script> fails, int attempts) {
    this.best = script;
    this.fails = fails;
    this.attemptsLeft = attempts;
  }

  /**
   * Returns the smallest script found.
   *
   * @param fails whether a script fails in the same way as the given one
   * @param attempts the most scripts to try
   */
  public static Script shrink(Script script, Predicate<Script> fails, int attempts) {
    Shrinker shrinker = new Shrinker(script, fails, attempts);
    boolean smaller = true;
    while (smaller) {
      smaller = shrinker.dropSteps(0);
      smaller |= shrinker.dropRepeats();
      smaller |= shrinker.dropNodes();
      smaller |= shrinker.simplifySteps();
      smaller |= shrinker.simplifyHeader();
      if (!smaller && shrinker.best.steps().size() < RESEED_BELOW_STEPS) {
        smaller =
            (shrinker.best.steps().size() > READABLE_STEPS && shrinker.fold())
                || shrinker.dropSteps(RESEEDS)
                || shrinker.dropPairs()
                || shrinker.mergeWaits()
                || shrinker.tighten();
      }
      if (!smaller && shrinker.best.steps().size() > SHORT_STEPS) {
        smaller = shrinker.fold();
      }
    }
    shrinker.renumber();
    return shrinker.best;
  }

  private boolean attempt(Script candidate) {
    if (attemptsLeft == 0 || !isLegal(candidate)) {
      return false;
    }
    attemptsLeft--;
    boolean failed = fails.test(candidate);
    best = failed ? candidate : best;
    return failed;
  }

  /** Taking something away can break a rule. Bare scripts mostly have none, and many candidates. */
  private static boolean isLegal(Script script) {
    try {
      if (script.header().dialect() != Dialect.BARE
          || script.steps().stream().anyMatch(Shrinker::hasRules)) {
        ScriptParser.parse(script.toString());
      }
      return true;
    } catch (ScriptException _) {
      return false;
    }
  }

  private static boolean hasRules(Step step) {
    return step.verb() == Verb.REPEAT
        || step.verb() == Verb.END
        || step.has(Field.VARY)
        || step.amount(Field.SIZE) > Script.MAX_SIZE_BYTES;
  }

  private boolean attempt(List<Step> steps, int reseeds) {
    Script candidate = best.withSteps(steps);
    boolean failed = attempt(candidate);
    for (int seed = 1; seed <= reseeds && !failed; seed++) {
      failed = attempt(candidate.withHeader(candidate.header().withSeed(seed)));
    }
    return failed;
  }

  /** Removes runs of steps, from long ones to single steps, and from the end to the start. */
  private boolean dropSteps(int reseeds) {
    int before = best.steps().size();
    for (int run = Integer.highestOneBit(reseeds == 0 ? before : 2); run > 0; run /= 2) {
      for (int end = best.steps().size(); end > 0; end -= run) {
        List<Step> steps = new ArrayList<>(best.steps());
        steps.subList(Math.max(0, end - run), end).clear();
        attempt(steps, reseeds);
      }
    }
    return best.steps().size() < before;
  }

  /** Drops each block, or else takes its steps only once. */
  private boolean dropRepeats() {
    int before = best.steps().size();
    for (int start = before - 1; start >= 0; start--) {
      List<Step> steps = best.steps();
      if (start < steps.size() && steps.get(start).verb() == Verb.REPEAT) {
        int end = start;
        while (steps.get(end).verb() != Verb.END) {
          end++;
        }
        List<Step> once =
            steps.subList(start + 1, end).stream()
                .map(step -> step.toBuilder().without(Field.VARY).without(Field.BY).build())
                .toList();
        if (!attempt(replaced(steps, start, end + 1, List.of()), 0)) {
          attempt(replaced(steps, start, end + 1, once), 0);
        }
      }
    }
    return best.steps().size() < before;
  }

  private static List<Step> replaced(List<Step> steps, int from, int to, List<Step> others) {
    List<Step> changed = new ArrayList<>(steps);
    changed.subList(from, to).clear();
    changed.addAll(from, others);
    return changed;
  }

  private boolean fold() {
    return Folder.fold(best.steps(), steps -> attempt(steps, 0));
  }

  /** A send and its receive often go only together. */
  private boolean dropPairs() {
    int before = best.steps().size();
    for (int second = before - 1; second > 0; second--) {
      for (int first = second - 1; first >= 0 && second < best.steps().size(); first--) {
        List<Step> steps = new ArrayList<>(best.steps());
        steps.remove(second);
        steps.remove(first);
        attempt(steps, 0);
      }
    }
    return best.steps().size() < before;
  }

  /** Replaces two neighbouring steps that move the cluster with one. */
  private boolean mergeWaits() {
    for (int i = best.steps().size() - 2; i >= 0; i--) {
      if (best.steps().subList(i, i + 2).stream().allMatch(Shrinker::moves)) {
        for (int count = 2; count <= 64; count += 1 + count / 4) {
          List<Step> steps = new ArrayList<>(best.steps());
          steps.remove(i + 1);
          steps.set(i, Step.of(Verb.STEP).with(Field.COUNT, count).build());
          if (attempt(steps, 0)) {
            return true;
          }
        }
      }
    }
    return false;
  }

  /**
   * Where a script is still long, its steps may only be filling queues; smaller ones need fewer.
   */
  private boolean tighten() {
    Script before = best;
    if (before.steps().size() <= SHORT_STEPS) {
      return false;
    }
    List<Header.Assignment> tight = new ArrayList<>(before.header().settings());
    tight.add(new Header.Assignment(null, Setting.PACKET_BYTES, SMALLEST_PACKET_BYTES));
    tight.add(new Header.Assignment(null, Setting.PACKET_WINDOW, 2));
    for (Header header : List.of(before.header().withSettings(tight), before.header())) {
      best = before.withHeader(header);
      if (dropSteps(MANY_RESEEDS)) {
        return true;
      }
    }
    best = before;
    return false;
  }

  private boolean dropNodes() {
    int before = best.header().nodes().size();
    for (String node : best.header().nodes().reversed()) {
      List<String> nodes = best.header().nodes().stream().filter(n -> !n.equals(node)).toList();
      List<Step> steps = best.steps().stream().filter(step -> !mentions(step, node)).toList();
      if (!nodes.isEmpty()) {
        attempt(new Script(best.header().withNodes(nodes), steps));
      }
    }
    return best.header().nodes().size() < before;
  }

  private boolean simplifySteps() {
    boolean simpler = false;
    for (int i = 0; i < best.steps().size(); i++) {
      while (simplifyStep(i)) {
        simpler = true;
      }
    }
    return simpler;
  }

  private boolean simplifyStep(int index) {
    for (Step simpler : simpler(best.steps().get(index))) {
      List<Step> steps = new ArrayList<>(best.steps());
      steps.set(index, simpler);
      if (attempt(steps, 0)) {
        return true;
      }
    }
    return false;
  }

  private static List<Step> simpler(Step step) {
    List<Step> candidates = new ArrayList<>();
    if (moves(step) && step.verb() != Verb.SETTLE) {
      candidates.add(Step.of(Verb.SETTLE).build());
    }
    for (Field field : step.fields()) {
      if (step.has(Field.AGAIN) && (field == Field.SLOW || field == Field.SLOW_HANDLER)) {
        // With quicker callbacks the same time holds far more load, and takes far longer to run.
        continue;
      }
      if (field != Field.AS && step.verb().options().contains(field)) {
        Step.Builder without = step.toBuilder().without(field);
        candidates.add((field == Field.IN ? without.without(Field.AT) : without).build());
      }
      if (field.type() instanceof Type.Amount amount) {
        for (long value : smaller(step.amount(field), amount)) {
          candidates.add(step.toBuilder().with(field, value).build());
        }
      }
    }
    return candidates;
  }

  /** Returns smaller values, the boldest first; all but a tiny one are round. */
  private static long[] smaller(long value, Type.Amount type) {
    long least = Math.max(0, type.least());
    if (type.quantity() == Quantity.TIME) {
      long power = Math.powExact(10L, Long.toString(value).length() - 1);
      return LongStream.of(0, power / 10, power, value / power * power)
          .filter(time -> time < value)
          .distinct()
          .toArray();
    }
    long power = Long.highestOneBit(value);
    return Arrays.stream(
            new long[] {least, 1, 8, power / 8, power / 2, power, value < 8 ? value - 1 : value})
        .filter(candidate -> candidate >= least && candidate < value)
        .distinct()
        .toArray();
  }

  private boolean simplifyHeader() {
    Header before = best.header();
    for (Header.Assignment assignment : before.settings().reversed()) {
      List<Header.Assignment> settings = new ArrayList<>(best.header().settings());
      settings.remove(assignment);
      attempt(best.withHeader(best.header().withSettings(settings)));
    }
    for (Header.Mode mode : Header.Mode.values()) {
      Set<Header.Mode> modes = new HashSet<>(best.header().modes());
      if (mode != Header.Mode.LENIENT && modes.remove(mode)) {
        attempt(best.withHeader(best.header().withModes(modes)));
      }
    }
    for (String node : before.nodes()) {
      Map<String, Header.Paths> paths = new HashMap<>(best.header().paths());
      if (paths.remove(node) != null) {
        attempt(best.withHeader(best.header().withPaths(paths)));
      }
    }
    if (before.age() > 0) {
      attempt(best.withHeader(best.header().withAge(0)));
    }
    if (before.device() != Header.Profile.RXE) {
      attempt(best.withHeader(best.header().withDevice(Header.Profile.RXE)));
    }
    return !best.header().equals(before);
  }

  /** Names each step after its place in the short script, as failure messages count it. */
  private void renumber() {
    Map<String, String> names = new HashMap<>();
    List<Step> steps = new ArrayList<>();
    for (Step step : best.steps()) {
      Step.Builder renamed = step.toBuilder();
      for (Field field : step.fields()) {
        if (field.type() instanceof Type.Name) {
          renamed.with(field, names.getOrDefault(step.word(field), "gone"));
        }
      }
      if (step.has(Field.AS)) {
        String name = step.word(Field.AS).substring(0, 1) + (steps.size() + 1);
        names.put(step.word(Field.AS), name);
        renamed.with(Field.AS, name);
      }
      steps.add(renamed.build());
    }
    attemptsLeft = 1;
    attempt(steps, 0);
  }

  static boolean moves(Step step) {
    return switch (step.verb()) {
      case STEP, DELIVER, PROGRESS, RUN, SETTLE -> true;
      default -> false;
    };
  }

  private static boolean mentions(Step step, String node) {
    return step.fields().stream()
        .anyMatch(field -> field.type() instanceof Type.Node && step.word(field).equals(node));
  }
}
