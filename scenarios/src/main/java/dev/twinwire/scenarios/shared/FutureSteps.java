package dev.twinwire.scenarios.shared;

import static dev.twinwire.scenarios.threaded.Stage.LONG_AGO;
import static dev.twinwire.scenarios.threaded.Stage.NEVER;
import static dev.twinwire.scenarios.threaded.Stage.SECOND;

import dev.twinwire.core.settings.Words;
import dev.twinwire.scenarios.exec.Check;
import dev.twinwire.scenarios.exec.Inapplicable;
import dev.twinwire.scenarios.exec.Scripted;
import dev.twinwire.scenarios.script.Field;
import dev.twinwire.scenarios.script.MemoryKind;
import dev.twinwire.scenarios.script.Outcome;
import dev.twinwire.scenarios.script.Step;
import dev.twinwire.scenarios.threaded.Actor;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;

/** The steps that act on a request that has been made. */
final class FutureSteps {
  private final Model model;
  private final Requests requests;

  /** The times at which stages that nothing else completes must time out. */
  private final List<Long> alarms = new ArrayList<>();

  FutureSteps(Model model, Requests requests) {
    this.model = model;
    this.requests = requests;
  }

  void cancel(Step step) {
    Request request = model.request(step, Field.REQUEST);
    CompletableFuture<Object> future = future(request);
    Member member = request.member;
    if (step.has(Field.STAGE)) {
      future.copy().cancel(true);
      checkSealed(request, future);
      return;
    }
    boolean wasPending = request.isPending();
    if (wasPending) {
      request.cancelledAt = Math.min(request.cancelledAt, model.now());
    }
    boolean cancelled = waitingFor(request, () -> future.cancel(false));
    requests.observe(request);
    model.require(
        !request.isPending() || model.inCallbackOf() != null,
        Check.EXACTLY_ONCE,
        member,
        "the cancel of {} returns before its end",
        request);
    model.require(
        cancelled == (request.outcome == Outcome.CANCELLED),
        Check.EXACTLY_ONCE,
        member,
        "the cancel of {} returns {}, but it is {}",
        request,
        cancelled,
        Words.of(request.outcome));
    if (wasPending && request.outcome == Outcome.DONE) {
      model.journal.reach(Situation.SHARED_CANCEL_TOO_LATE);
    }
  }

  /** Checks that nothing but its request's end completes a future. */
  private void checkSealed(Request request, CompletableFuture<Object> future) {
    for (Runnable forcing :
        List.<Runnable>of(
            () -> future.complete(""),
            () -> future.completeExceptionally(new Scripted()),
            () -> future.completeAsync(() -> "", Runnable::run).isDone(),
            () -> future.obtrudeValue(""),
            () -> future.obtrudeException(new Scripted()))) {
      var _ = model.misuse(request.member, UnsupportedOperationException.class, forcing);
    }
  }

  void deadline(Step step) {
    Request request = model.request(step, Field.REQUEST);
    CompletableFuture<Object> future = future(request);
    long due = model.now() + step.amount(Field.TIME);
    if (step.has(Field.STAGE)) {
      limitStage(step, request, future, due);
      return;
    }
    if (request.isPending() && due < request.deadline) {
      request.deadline = due;
      request.limit = step;
    }
    var _ = limit(step, future);
  }

  /** Times out a copy, which the request may complete first, and a stage that outlasts it. */
  @SuppressWarnings("FutureReturnValueIgnored") // The callback records all.
  private void limitStage(Step step, Request request, CompletableFuture<Object> future, long due) {
    Member member = request.member;
    limit(step, future.copy());
    CompletableFuture<Object> stage =
        future.handle((_, _) -> true).thenCompose(_ -> new CompletableFuture<>());
    alarms.add(due);
    limit(step, stage)
        .whenComplete((value, thrown) -> {
          alarms.remove(Long.valueOf(due));
          model.stage.stir();
          if (member.closed) {
            model.journal.reach(Situation.SHARED_STAGE_OUTLASTS_WORKER);
          }
          boolean asAsked =
              step.has(Field.OR_VALUE)
                  ? Requests.TIMED_OUT_VALUE.equals(value)
                  : thrown instanceof TimeoutException;
          model.require(
              asAsked && model.now() >= due && !isOverdue(member, due),
              Check.HANG,
              member,
              "the stage of '{}' ends {} ns after its time, with {}",
              step,
              model.now() - due,
              thrown == null ? value : thrown);
        });
  }

  /** The deputy, which takes over from a crash, hands callbacks to other threads. */
  private boolean isOverdue(Member member, long due) {
    return model.isLate(due + (member.mayRelay() ? SECOND / 2 : 0));
  }

  /** Lets the stages time out that have not yet. */
  void awaitStages() {
    long last = alarms.stream().mapToLong(due -> due).max().orElse(LONG_AGO);
    if (!alarms.isEmpty()) {
      model.stage.pass(Math.max(0, last - model.now()) + SECOND);
    }
    if (!alarms.isEmpty()) {
      model.journal.fail(Check.HANG, "", "a dependent stage never times out");
    }
  }

  private static CompletableFuture<Object> limit(Step step, CompletableFuture<Object> future) {
    long nanos = step.amount(Field.TIME);
    return step.has(Field.OR_VALUE)
        ? future.completeOnTimeout(Requests.TIMED_OUT_VALUE, nanos, TimeUnit.NANOSECONDS)
        : future.orTimeout(nanos, TimeUnit.NANOSECONDS);
  }

  void join(Step step) {
    Request request = model.request(step, Field.REQUEST);
    CompletableFuture<Object> future = future(request);
    long patience = step.has(Field.TIMEOUT) ? step.amount(Field.TIMEOUT) : NEVER;
    if (model.inCallbackOf() != null && !future.isDone() && patience > 0) {
      throw model.misuse(
          request.member, IllegalStateException.class, () -> await(future, patience));
    }
    long start = model.now();
    Outcome found = waitingFor(request, () -> await(future, patience));
    requests.observe(request);
    model.require(
        switch (found) {
          case TIMED_OUT -> model.now() - start >= patience && request.isPending();
          case DONE -> !request.isPending();
          default -> true;
        },
        Check.EXACTLY_ONCE,
        request.member,
        "the wait for {} ends too early",
        request);
    model.require(
        !model.isLate(Math.max(start, Math.min(start + patience, request.endedAt))),
        Check.HANG,
        request.member,
        "the wait for {} ends too late",
        request);
  }

  /** Returns how the wait ended, not how the request did. */
  private Outcome await(CompletableFuture<Object> future, long patience) {
    try {
      var _ = patience == NEVER ? future.join() : future.get(patience, TimeUnit.NANOSECONDS);
    } catch (TimeoutException _) {
      return Outcome.TIMED_OUT;
    } catch (InterruptedException e) {
      Actor actor = model.currentActor();
      if (actor == null || !actor.isInterrupted()) {
        throw new AssertionError("nobody has interrupted this thread", e);
      }
      actor.onInterruptThrown();
      return Outcome.CANCELLED;
    } catch (ExecutionException | CompletionException | CancellationException _) {
      // The request has ended, and its callback looks at how.
    }
    return Outcome.DONE;
  }

  private <T> T waitingFor(Request request, Supplier<T> wait) {
    Actor actor = model.currentActor();
    if (actor == null) {
      return wait.get();
    }
    model.awaited.put(actor, request);
    try {
      return wait.get();
    } finally {
      model.awaited.remove(actor);
    }
  }

  void interrupt(Step step) {
    Actor actor = model.member(step).actors.get(step.count(Field.THREAD));
    if (actor == null) {
      throw new Inapplicable("that thread has had no step");
    }
    Request request = model.awaited.get(actor);
    if (request != null && request.future == null) {
      request.cancelledAt = Math.min(request.cancelledAt, model.now());
    }
    actor.interrupt();
  }

  void free(Step step) {
    Request request = model.request(step, Field.BLOCK);
    Memory memory = request.memory;
    if (memory == null || memory.isConfined()) {
      throw new Inapplicable("it has no memory that another step can free");
    }
    if (memory.freed && memory.isPool()) {
      throw model.misuse(request.member, IllegalStateException.class, memory::freeAgain);
    }
    Lane lane = request.lane;
    boolean queued =
        request.isPending()
            && lane != null
            && !request.member.mayRelay()
            && lane.holdsBack(request, model.now());
    boolean closable = memory.isPool() || Memory.kind(request.step) == MemoryKind.ARENA;
    Inapplicable.unless(closable && !memory.freed, "its memory cannot be closed");
    Inapplicable.unless(
        memory.isPool() || queued || !request.isPending(),
        "an arena must outlive a started request");
    if (queued) {
      model.journal.reach(Situation.SHARED_FREE_WHILE_QUEUED);
    }
    memory.lost = !memory.isPool() && request.isPending();
    memory.free();
  }

  private static CompletableFuture<Object> future(Request request) {
    if (request.future == null) {
      throw new Inapplicable(request + " has no future");
    }
    return request.future;
  }
}
