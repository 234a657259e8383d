package dev.twinwire.scenarios.exec;

import dev.twinwire.Completion;
import dev.twinwire.Endpoint;
import dev.twinwire.Result;
import dev.twinwire.Worker;
import dev.twinwire.core.settings.Words;
import dev.twinwire.scenarios.script.Field;
import dev.twinwire.scenarios.script.MemoryKind;
import dev.twinwire.scenarios.script.Outcome;
import dev.twinwire.scenarios.script.Step;
import dev.twinwire.scenarios.script.Verb;
import dev.twinwire.sim.timeline.Moment;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/** Starts requests and hears of their ends; the one path by which checkers learn of either. */
final class Requests {
  private final Model model;
  private final Journal journal;
  private final Blocks blocks;
  private final List<Checker> checkers;
  private final Load load;
  private final Consumer<Step> executor;
  private long count;

  /**
   * Creates the path.
   *
   * @param executor carries out a step inside a callback
   */
  Requests(Model model, Blocks blocks, List<Checker> checkers, Load load, Consumer<Step> executor) {
    this.load = load;
    this.model = model;
    this.journal = model.journal;
    this.blocks = blocks;
    this.checkers = checkers;
    this.executor = executor;
  }

  Request create(Step step, ScriptNode node, @Nullable End end) {
    return new Request(++count, step, node, end, model.now());
  }

  /** Gives a request the memory that its step asks for. */
  Loan lend(Request request, long size, boolean writable) {
    Loan loan = blocks.lend(request.step, request.node, size, writable);
    request.loan = loan;
    loan.granted = writable && request.verb != Verb.READ;
    request.sent = writable ? request.sent : loan.content();
    return loan;
  }

  /** Gives a call, which has its body, the memory for its reply that this receive asks for. */
  Loan lendForReply(Request call, Step receive) {
    try {
      Loan loan = blocks.lend(receive, call.node, receive.amount(Field.SIZE), true);
      loan.granted = true;
      call.replyLoan = loan;
      return loan;
    } catch (Inapplicable e) {
      blocks.giveBack(call);
      throw e;
    }
  }

  /**
   * Makes the call, and returns false if the worker was busy. If it throws, nothing has changed.
   */
  boolean start(Request request, ToLongFunction<Completion> call) {
    ScriptNode node = request.node;
    End end = request.end;
    Loan target = request.target();
    if (target != null && target.block.kind == MemoryKind.READ_ONLY) {
      model.misuseRequest(
          request.step,
          node,
          IllegalArgumentException.class,
          () -> call.applyAsLong(Completion.IGNORE));
      blocks.giveBack(request);
      throw new Inapplicable("read-only memory cannot be written");
    }
    request.late =
        end != null && (end.isIn(Endpoint.State.CLOSING) || end.isIn(Endpoint.State.CLOSED));
    End involved = request.involved();
    request.afterClose = involved != null && involved.isClosedHere();
    node.bell.rouse();
    node.starting = request;
    try {
      request.id = call.applyAsLong(result -> complete(request, result));
    } finally {
      node.starting = null;
      if (request.id == Worker.BUSY) {
        blocks.giveBack(request);
      }
    }
    model.name(request);
    if (request.id == Worker.BUSY) {
      request.outcome = Outcome.BUSY;
      checkers.forEach(checker -> checker.refused(request));
      return false;
    }
    node.pending.add(request);
    model.hadLoad |= request.isLoad();
    node.byId.put(request.id, request);
    if (end != null) {
      end.pending.add(request);
    }
    journal.note(node.name(), Moment.Sort.REQUEST_BEGINS, request.serial, request.step);
    checkers.forEach(checker -> checker.started(request));
    if (request.step.has(Field.TIMEOUT)) {
      setDeadline(request, request.step.amount(Field.TIMEOUT));
    }
    return true;
  }

  void cancel(Request request) {
    ScriptNode node = target(request);
    if (request.isPending()) {
      request.cancelled = true;
      request.dueNanos = Math.min(request.dueNanos, node.hindrance.unhindered(model.now()));
    }
    checkStale(request, node.worker().cancel(request.id), "cancel");
  }

  void setDeadline(Request request, long nanos) {
    ScriptNode node = target(request);
    if (request.isPending()) {
      long now = model.now();
      boolean passed = request.deadlineNanos <= now;
      request.deadlineNanos = passed ? request.deadlineNanos : now + nanos;
      request.newestDeadlineNanos = now + nanos;
      request.hadDeadline = true;
      long due = node.hindrance.unhindered(now) + nanos;
      request.dueNanos = request.cancelled ? request.dueNanos : due;
    }
    checkStale(request, node.worker().setTimeout(request.id, nanos), "deadline");
  }

  private ScriptNode target(Request request) {
    Inapplicable.unless(request.id != Worker.BUSY, "the request was never started");
    return model.running(request.node);
  }

  private void checkStale(Request request, boolean hit, String what) {
    if (!request.isPending()) {
      journal.reach(Situation.STALE_CANCEL);
      if (hit) {
        journal.fail(
            Check.EXACTLY_ONCE,
            request.node.name(),
            "a {} for {}, which had ended, hit",
            what,
            request);
      }
    }
  }

  private void complete(Request request, Result result) {
    if (model.abandoned) {
      return;
    }
    ScriptNode node = request.node;
    if (!request.isPending() || node.starting != null || !node.entered) {
      journal.fail(
          Check.EXACTLY_ONCE,
          node.name(),
          request.isPending() ? "{} ended outside progress" : "{} ended twice",
          request);
      return;
    }
    model.guard(node, () -> end(request, result));
    for (Step follower : request.followers) {
      if (!journal.hasFailed() && !model.finishing) {
        journal.reach(Situation.STEP_INSIDE_CALLBACK);
        model.guard(node, () -> executor.accept(follower));
      }
    }
    model.guard(node, () -> load.inCallback(request));
    if (request.step.has(Field.THROWS)) {
      journal.reach(Situation.CALLBACK_THREW);
      throw new Scripted();
    }
  }

  private void end(Request request, Result result) {
    ScriptNode node = request.node;
    request.outcome = Outcome.of(result.status());
    request.result = result.copy();
    request.endedAtNanos = model.now();
    node.pending.remove(request);
    node.byId.remove(request.id);
    if (request.end != null) {
      request.end.pending.remove(request);
    }
    journal.digest((request.serial << Integer.SIZE) + request.outcome.name().hashCode());
    if (journal.isTraced()) {
      String text =
          "%s, effect %s; %s"
              .formatted(result.status(), Words.of(result.effect()), result.detail());
      journal.note(
          node.name(), Moment.Sort.REQUEST_ENDS, request.serial, text.replaceFirst("; $", ""));
    }
    blocks.takeBack(request);
    for (Checker checker : checkers) {
      checker.ended(request, result);
    }
    blocks.giveBack(request);
  }
}
