package dev.twinwire.scenarios.shared;

import static dev.twinwire.scenarios.threaded.Stage.NEVER;

import dev.twinwire.Effect;
import dev.twinwire.core.settings.Words;
import dev.twinwire.scenarios.exec.Check;
import dev.twinwire.scenarios.script.Field;
import dev.twinwire.scenarios.script.Outcome;
import dev.twinwire.scenarios.script.Step;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** The steps in which a script says what it expects. */
final class Expectations {
  private final Model model;

  Expectations(Model model) {
    this.model = model;
  }

  /** Waits for a step's request, which a thread or a callback may have yet to start. */
  Request await(Step step) {
    String name = step.word(Field.REQUEST);
    model.stage.until(
        () -> model.named.containsKey(name) && !model.request(step, Field.REQUEST).isPending());
    Request request = model.request(step, Field.REQUEST);
    model.require(
        !request.isPending(), Check.EXPECTATION, request.member, "{} does not end", request);
    long took = request.endedAt == NEVER ? 0 : request.endedAt - request.madeAt;
    model.require(
        took >= step.amount(Field.NOT_BEFORE)
            && (!step.has(Field.WITHIN) || took <= step.amount(Field.WITHIN)),
        Check.EXPECTATION,
        request.member,
        "{} took {} ns",
        request,
        took);
    return request;
  }

  void expect(Step step) {
    List<Enum<?>> outcomes = new ArrayList<>(step.choices(Field.OR));
    outcomes.addFirst(step.choice(Field.OUTCOME, Outcome.DONE));
    Request request =
        outcomes.contains(Outcome.PENDING) ? model.request(step, Field.REQUEST) : await(step);
    if (!outcomes.contains(request.outcome)) {
      differs(request, "status", Words.of(request.outcome), Words.of(outcomes.getFirst()));
    }
    Request message = request.partner == null ? request : request.partner;
    compare(step, request, Field.LENGTH, request.length);
    compare(step, request, Field.TAG, message.step.amount(Field.TAG));
    compare(step, request, Field.VALUE, request.value);
    compare(step, request, Field.CODE, request.failure == null ? 0 : request.failure.errorCode());
    if (step.has(Field.EFFECT) && request.effect != step.value(Field.EFFECT)) {
      differs(
          request,
          "effect",
          request.effect == null ? "not told" : Words.of(request.effect),
          Words.of(step.choice(Field.EFFECT, Effect.NONE)));
    }
    if (step.has(Field.CONTENT)) {
      Request source = model.request(step, Field.CONTENT);
      int length =
          request.outcome == Outcome.TRUNCATED ? request.bytes.length : source.bytes.length;
      model.require(
          Arrays.equals(request.bytes, Arrays.copyOf(source.bytes, length)),
          Check.EXPECTATION,
          request.member,
          "{} does not hold the bytes of {}",
          request,
          source);
    }
  }

  private void compare(Step step, Request request, Field field, long actual) {
    if (step.has(field) && step.amount(field) != actual) {
      differs(request, Words.of(field), actual, step.amount(field));
    }
  }

  private void differs(Request request, String what, Object actual, Object expected) {
    model.journal.fail(
        Check.EXPECTATION,
        request.member.name,
        "the " + what + " of {} is {}, not {}",
        request,
        actual,
        expected);
  }
}
