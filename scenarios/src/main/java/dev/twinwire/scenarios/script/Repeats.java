package dev.twinwire.scenarios.script;

import dev.twinwire.core.settings.Words;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;

/** Writes a script's {@code repeat} blocks out. */
public final class Repeats {
  /**
   * One step as it is taken.
   *
   * @param index where it is written among the script's steps
   */
  public record Turn(Step step, int index) {}

  private final List<Step> written;
  private final int[] ends;
  private final long[] timesTaken;
  private final List<Turn> turns = new ArrayList<>();
  private int passed;

  private Repeats(List<Step> written) {
    this.written = written;
    this.ends = findEnds(written);
    this.timesTaken = new long[written.size()];
  }

  /**
   * Returns the steps in the order taken, without {@code repeat} and {@code end}.
   *
   * @throws ScriptException if the blocks do not nest, or what they come to is out of range
   */
  public static List<Turn> unroll(List<Step> steps) {
    Repeats repeats = new Repeats(steps);
    repeats.take(0, steps.size());
    return repeats.turns;
  }

  private static int[] findEnds(List<Step> steps) {
    int[] ends = new int[steps.size()];
    Deque<Integer> open = new ArrayDeque<>();
    for (int i = 0; i < steps.size(); i++) {
      Step step = steps.get(i);
      if (step.verb() == Verb.REPEAT) {
        open.push(i);
        step.require(open.size() <= Script.MAX_NESTING, "repeats nest at most 8 deep");
      } else if (step.verb() == Verb.END) {
        step.require(!open.isEmpty(), "this 'end' has no 'repeat'");
        step.require(open.getFirst() < i - 1, "this 'repeat' has no steps");
        ends[open.pop()] = i;
      }
      step.require(!open.isEmpty() || !step.has(Field.VARY), "'vary' is for steps in a 'repeat'");
    }
    if (!open.isEmpty()) {
      steps.get(open.getFirst()).require(false, "this 'repeat' has no 'end'");
    }
    return ends;
  }

  private void take(int from, int to) {
    for (int i = from; i < to; i++) {
      Step step = written.get(i);
      if (step.verb() == Verb.REPEAT) {
        for (int round = step.count(Field.COUNT); round > 0; round--) {
          take(i + 1, ends[i]);
        }
        i = ends[i];
      } else {
        step.require(
            passed++ < Script.MAX_REPEATED_STEPS,
            "with its repeats a script has at most " + Script.MAX_REPEATED_STEPS + " steps");
        turns.add(new Turn(varied(step, timesTaken[i]++), i));
      }
    }
  }

  private static Step varied(Step step, long earlierTimes) {
    if (earlierTimes == 0) {
      return step;
    }
    Step.Builder copy = step.toBuilder().at(step.line(), step.column());
    if (step.has(Field.VARY)) {
      Field field = step.choice(Field.VARY, Varied.TAG).field;
      long value = step.amount(field) + earlierTimes * step.amount(Field.BY);
      Type.Amount range = (Type.Amount) field.type();
      if (value < range.least() || value > range.most()) {
        step.require(false, "'vary' takes the " + Words.of(field) + " out of range, to " + value);
      }
      copy.with(field, value);
    }
    return copy.build();
  }
}
