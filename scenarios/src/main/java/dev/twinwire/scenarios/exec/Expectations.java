package dev.twinwire.scenarios.exec;

import dev.twinwire.Effect;
import dev.twinwire.Result;
import dev.twinwire.Worker;
import dev.twinwire.core.settings.Quantity;
import dev.twinwire.core.settings.Words;
import dev.twinwire.scenarios.script.Field;
import dev.twinwire.scenarios.script.Outcome;
import dev.twinwire.scenarios.script.Step;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;

/** The steps in which a script says what it expects. */
final class Expectations {
  private final Model model;
  private final Journal journal;
  private final Scheduler scheduler;

  Expectations(Model model, Scheduler scheduler) {
    this.model = model;
    this.journal = model.journal;
    this.scheduler = scheduler;
  }

  /** Awaits a step's request; if a callback is to start that, then first the callback. */
  Request await(Step step) {
    String name = step.word(Field.REQUEST);
    model.deferred.entrySet().stream()
        .filter(entry -> entry.getKey().has(Field.AS) && entry.getKey().word(Field.AS).equals(name))
        .map(Map.Entry::getValue)
        .findFirst()
        .ifPresent(leader -> awaitEnd(leader, End.NEVER));
    Request request = model.request(step, Field.REQUEST);
    long most = step.has(Field.WITHIN) ? step.amount(Field.WITHIN) : End.NEVER;
    awaitEnd(request, most);
    long took = request.id == Worker.BUSY ? 0 : request.endedAtNanos - request.startedAtNanos;
    if (took > most || took < step.amount(Field.NOT_BEFORE)) {
      journal.fail(
          Check.EXPECTATION,
          request.node.name(),
          "{} took {}",
          request,
          Quantity.TIME.format(took));
    }
    return request;
  }

  private void awaitEnd(Request request, long mostNanos) {
    ScriptNode node = request.node;
    long now = model.now();
    long untilDeadline =
        request.deadlineNanos == End.NEVER ? 0 : Math.max(0, request.deadlineNanos - now);
    long nanos =
        mostNanos == End.NEVER
            ? model.patienceNanos() + untilDeadline + backlogNanos()
            : request.startedAtNanos + mostNanos - now;
    scheduler.runUntil(() -> !request.isPending() || !node.isRunning(), nanos);
    if (request.isPending()) {
      String waits = node.isRunning() ? node.worker().describePending() : "its node is dead";
      String when = mostNanos == End.NEVER ? "" : " within " + Quantity.TIME.format(mostNanos);
      journal.fail(Check.EXPECTATION, node.name(), "{} does not end{}:\n{}", request, when, waits);
    }
  }

  /** Returns how long the callbacks and handlers of all that is pending take. */
  private long backlogNanos() {
    return model.nodes.stream()
        .flatMap(node -> node.pending.stream())
        .mapToLong(each -> each.step.amount(Field.SLOW) + each.step.amount(Field.SLOW_HANDLER))
        .sum();
  }

  void expect(Step step) {
    Outcome outcome = step.choice(Field.OUTCOME, Outcome.DONE);
    List<Enum<?>> others = step.choices(Field.OR);
    boolean mayBePending = outcome == Outcome.PENDING || others.contains(Outcome.PENDING);
    Request request = mayBePending ? model.request(step, Field.REQUEST) : await(step);
    Result result = request.result;
    String detail = result == null || result.detail().isEmpty() ? "" : " (" + result.detail() + ")";
    if (request.outcome != outcome) {
      if (!others.contains(request.outcome)) {
        String expected =
            others.stream().map(other -> " or " + Words.of(other)).collect(Collectors.joining());
        differs(
            request, "status", Words.of(request.outcome) + detail, Words.of(outcome) + expected);
      }
      // The options describe the first outcome.
      return;
    }
    Request message = request.partner;
    compare(
        step,
        request,
        Field.LENGTH,
        result != null ? result.length() : message != null ? message.size() : 0);
    compare(
        step,
        request,
        Field.TAG,
        result != null ? result.tag() : message != null ? message.tag() : 0);
    compare(step, request, Field.VALUE, result == null ? 0 : result.value());
    compare(step, request, Field.CODE, result == null ? 0 : result.errorCode());
    if (step.has(Field.EFFECT) && (result == null || result.effect() != step.value(Field.EFFECT))) {
      String effect = result == null ? "none yet" : Words.of(result.effect());
      differs(request, "effect", effect, Words.of(step.choice(Field.EFFECT, Effect.NONE)));
    }
    if (step.has(Field.CONTENT)) {
      compareContent(request, model.request(step, Field.CONTENT));
    }
  }

  void expectCounter(Step step) {
    ScriptNode node = model.node(step.word(Field.NODE));
    Map<String, Long> counters = node.worker().statistics().toMap();
    String name =
        counters.keySet().stream()
            .filter(known -> Words.same(known, step.word(Field.COUNTER)))
            .findFirst()
            .orElseThrow(
                () -> new Inapplicable("the counters are " + String.join(", ", counters.keySet())));
    long value = Objects.requireNonNull(counters.get(name));
    if ((step.has(Field.IS) && value != step.amount(Field.IS))
        || value < step.amount(Field.MIN)
        || (step.has(Field.MAX) && value > step.amount(Field.MAX))) {
      journal.fail(Check.EXPECTATION, node.name(), "{} is {}", name, value);
    }
  }

  private void compare(Step step, Request request, Field field, long actual) {
    if (step.has(field) && step.amount(field) != actual) {
      differs(request, Words.of(field), actual, step.amount(field));
    }
  }

  private void compareContent(Request request, Request source) {
    int length =
        request.outcome == Outcome.TRUNCATED || request.step.isSparse() || source.step.isSparse()
            ? request.received.length
            : source.sent.length;
    if (!Arrays.equals(request.received, Arrays.copyOf(source.sent, length))) {
      journal.fail(
          Check.EXPECTATION,
          request.node.name(),
          "{} does not hold the bytes of {}",
          request,
          source);
    }
  }

  private void differs(Request request, String what, Object actual, Object expected) {
    journal.fail(
        Check.EXPECTATION,
        request.node.name(),
        "the " + what + " of {} is {}, not {}",
        request,
        actual,
        expected);
  }
}
