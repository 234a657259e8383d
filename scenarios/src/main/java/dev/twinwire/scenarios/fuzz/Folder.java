package dev.twinwire.scenarios.fuzz;

import dev.twinwire.scenarios.script.Field;
import dev.twinwire.scenarios.script.Step;
import dev.twinwire.scenarios.script.Verb;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;

/** Replaces a stretch of like steps, as those that only fill a queue, with a {@code repeat}. */
final class Folder {
  private static final int LONGEST_BODY = 4;

  private Folder() {}

  /** Offers shorter scripts, the shortest first, and returns whether one was taken. */
  static boolean fold(List<Step> steps, Predicate<List<Step>> taker) {
    for (int length = steps.size(); length > 3; length--) {
      for (int from = 0; from + length <= steps.size(); from++) {
        for (int body = 1; body <= Math.min(LONGEST_BODY, length - 3); body++) {
          if (fold(steps, from, from + length, body, taker)) {
            return true;
          }
        }
      }
    }
    return false;
  }

  private static boolean fold(
      List<Step> steps, int from, int to, int bodySteps, Predicate<List<Step>> taker) {
    List<Step> body = steps.subList(from, from + bodySteps);
    Set<Verb> verbs = verbs(steps.subList(from, to));
    if (!verbs(body).equals(verbs) || verbs.contains(Verb.REPEAT) || verbs.contains(Verb.END)) {
      return false;
    }
    int times = Math.ceilDiv(to - from, bodySteps);
    for (int count : new int[] {times, 3 * times}) {
      List<Step> folded = new ArrayList<>(steps.subList(0, from));
      folded.add(Step.of(Verb.REPEAT).with(Field.COUNT, count).build());
      folded.addAll(body);
      folded.add(Step.of(Verb.END).build());
      folded.addAll(steps.subList(to, steps.size()));
      if (taker.test(folded)) {
        return true;
      }
    }
    return false;
  }

  /** Steps that move the cluster count as one kind. */
  private static Set<Verb> verbs(List<Step> steps) {
    Set<Verb> verbs = EnumSet.noneOf(Verb.class);
    steps.forEach(step -> verbs.add(Shrinker.moves(step) ? Verb.STEP : step.verb()));
    return verbs;
  }
}
