package dev.twinwire.scenarios.shared;

import static dev.twinwire.scenarios.threaded.Stage.NEVER;

import dev.twinwire.Effect;
import dev.twinwire.LimitException;
import dev.twinwire.RequestFailedException;
import dev.twinwire.SharedEndpoint;
import dev.twinwire.Status;
import dev.twinwire.core.settings.Words;
import dev.twinwire.scenarios.exec.Check;
import dev.twinwire.scenarios.exec.Inapplicable;
import dev.twinwire.scenarios.exec.Scripted;
import dev.twinwire.scenarios.script.Field;
import dev.twinwire.scenarios.script.Outcome;
import dev.twinwire.scenarios.script.Step;
import dev.twinwire.scenarios.script.Verb;
import dev.twinwire.scenarios.threaded.Actor;
import dev.twinwire.sim.timeline.Moment;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeoutException;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Makes requests, in their blocking or their asynchronous form, and takes note of their ends. */
final class Requests {
  /** What {@code completeOnTimeout} is given. */
  static final Object TIMED_OUT_VALUE = "too late";

  /** The blocking form of a request. */
  interface Blocking {
    @Nullable Object call() throws InterruptedException;
  }

  /** One that returns nothing. */
  interface Action {
    void run() throws InterruptedException;
  }

  private final Model model;
  private final Stalls stalls;
  private final CauseChecker causes;
  private final TimeChecker times;
  private final Map<Request, Consumer<@Nullable Object>> readers = new HashMap<>();
  private final Map<Request, BooleanSupplier> untouched = new LinkedHashMap<>();

  Requests(Model model, Stalls stalls, CauseChecker causes, TimeChecker times) {
    this.model = model;
    this.stalls = stalls;
    this.causes = causes;
    this.times = times;
  }

  static Blocking returningNothing(Action action) {
    return () -> {
      action.run();
      return null;
    };
  }

  /** Returns the view of something that has the step's time-out, which may be an endless one. */
  static <T> T view(Step step, T plain, Function<Duration, T> withTimeout) {
    return step.has(Field.TIMEOUT)
        ? withTimeout.apply(Duration.ofNanos(step.amount(Field.TIMEOUT)))
        : step.amount(Field.SIZE) % 3 == 1
            ? withTimeout.apply(ChronoUnit.FOREVER.getDuration())
            : plain;
  }

  static SharedEndpoint endpoint(Request request) {
    SharedEndpoint plain = request.end().endpoint();
    return view(request.step, plain, plain::withTimeout);
  }

  /**
   * Gives a request its place in the order of the calls. Nothing may wait from here to the call.
   */
  void enrol(Request request) {
    request.id = model.requests.size();
    request.madeAt = model.now();
    model.requests.add(request);
    if (request.step.has(Field.AS)) {
      model.named.put(request.step.word(Field.AS), request);
    }
  }

  /**
   * Makes a request.
   *
   * @param reader is called when it has ended, however, with its value if it is done
   */
  void submit(
      Request request,
      Blocking blocking,
      Supplier<? extends CompletableFuture<?>> async,
      Consumer<@Nullable Object> reader) {
    Step step = request.step;
    boolean blocks = step.has(Field.BLOCKING);
    if (blocks && model.inCallbackOf() != null && !request.endsSomething()) {
      model.journal.reach(Situation.SHARED_WAIT_IN_CALLBACK);
      request.misuses.add(IllegalStateException.class);
    }
    if (!blocks && request.memory != null && request.memory.isConfined()) {
      request.misuses.add(WrongThreadException.class);
    }
    if (!request.misuses.isEmpty()) {
      throw misuse(request, blocks ? blocking : async::get);
    }
    enrol(request);
    readers.put(request, reader);
    if (blocks) {
      block(request, blocking);
    } else {
      start(request, async);
    }
  }

  private Inapplicable misuse(Request request, Blocking call) {
    try {
      call.call();
      model.journal.fail(
          Check.EXCEPTION, request.member.name, "{} is misuse, but does not throw", request);
    } catch (InterruptedException | RuntimeException thrown) {
      if (request.misuses.stream().noneMatch(type -> type.isInstance(thrown))) {
        model.journal.fail(request.member.name, thrown);
      }
    }
    release(request);
    return new Inapplicable("it is misuse, and throws");
  }

  @SuppressWarnings({"unchecked", "FutureReturnValueIgnored"}) // The callback records all.
  private void start(Request request, Supplier<? extends CompletableFuture<?>> async) {
    Lane lane = request.lane;
    boolean counts = lane != null && !request.endsSomething();
    CompletableFuture<Object> future;
    try {
      future = (CompletableFuture<Object>) async.get();
    } catch (LimitException refusal) {
      onRefused(request, counts && lane != null && lane.isFull());
      return;
    }
    if (counts && lane != null) {
      model.require(
          !lane.isFull() || !isExact(request.member, lane),
          Check.LIMITS,
          request.member,
          "{} is taken although {} asynchronous requests are pending",
          request,
          lane.counted);
      lane.counted++;
    }
    request.future = future;
    begin(request);
    boolean[] overtaken = {false};
    if (request.step.has(Field.SLOW)) {
      // Dependents run newest first, so this one waits behind the slow one.
      future.whenComplete((_, _) -> overtaken[0] = true);
    }
    boolean pending = !future.isDone();
    future.whenComplete((value, thrown) ->
        model.stage.guard(() -> callback(request, value, thrown, pending, () -> overtaken[0])));
  }

  /** The library may have counted a request out whose future has not told yet. */
  private boolean isExact(Member member, Lane lane) {
    return member.isRunning()
        && !member.mayRelay()
        && model.linksOf(member).stream().noneMatch(link -> link.isTroubled() || link.reconnects)
        && lane.pending.stream()
            .noneMatch(other -> other.isGivenUp(model.now()) || other.fault != null);
  }

  private void onRefused(Request request, boolean justified) {
    model.require(
        justified, Check.LIMITS, request.member, "{} is refused below the limit", request);
    model.journal.reach(
        request.isOutbound() ? Situation.SHARED_SEND_LIMIT : Situation.SHARED_RECEIVE_LIMIT);
    request.outcome = Outcome.BUSY;
    request.effect = Effect.NONE;
    request.endedAt = model.now();
    Objects.requireNonNull(readers.remove(request)).accept(null);
    release(request);
  }

  private void callback(
      Request request,
      @Nullable Object value,
      @Nullable Throwable thrown,
      boolean wasPending,
      BooleanSupplier overtaken) {
    Member member = request.member;
    model.require(
        !wasPending || member.isProgressThread() || member.mayRelay(),
        Check.EXCEPTION,
        member,
        "the callback of {} runs on another thread than the progress thread",
        request);
    onEnd(request, value, thrown);
    while (!request.sequels.isEmpty()) {
      request.sequels.removeFirst().run();
    }
    if (wasPending) {
      stalls.hold(member, request.step.amount(Field.SLOW), overtaken);
    }
    if (request.step.has(Field.THROWS)) {
      throw new Scripted();
    }
  }

  private void block(Request request, Blocking blocking) {
    Actor actor = model.currentActor();
    begin(request);
    if (actor != null) {
      model.awaited.put(actor, request);
      request.cancelledAt = actor.isInterrupted() ? model.now() : NEVER;
    }
    boolean interruptedFirst = request.cancelledAt != NEVER && !request.endsSomething();
    long parks = request.member.backend.parks();
    try {
      Object value = blocking.call();
      model.requireWaited(request.member, parks, request);
      onEnd(request, value, null);
    } catch (InterruptedException e) {
      model.journal.reach(Situation.SHARED_INTERRUPTED);
      if (actor != null) {
        actor.onInterruptThrown();
      }
      Throwable unstarted = new RequestFailedException(Status.CANCELLED, Effect.NONE, "", null);
      onEnd(
          request,
          null,
          new CancellationException().initCause(interruptedFirst ? unstarted : e.getCause()));
    } catch (RuntimeException thrown) {
      onEnd(request, null, thrown);
    } finally {
      model.awaited.remove(actor);
    }
    model.require(
        !interruptedFirst || request.outcome == Outcome.CANCELLED,
        Check.EXCEPTION,
        request.member,
        "{} starts although its thread is interrupted",
        request);
  }

  private void begin(Request request) {
    Member member = request.member;
    if (request.step.has(Field.TIMEOUT)) {
      request.deadline = request.madeAt + request.step.amount(Field.TIMEOUT);
    }
    if (request.verb == Verb.CLOSE) {
      request.deadline = Math.min(request.deadline, request.madeAt + member.closeNanos());
    }
    request.afterClose =
        !request.endsSomething()
            && (member.isClosing() || (request.isOutbound() && request.end().isClosedHere()));
    request.afterShutdown = request.afterClose && member.isClosing();
    member.pending.add(request);
    if (request.lane != null) {
      request.lane.pending.add(request);
    }
    if (request.isOutbound()) {
      request.end().history.add(request);
    }
    if (request.verb == Verb.CLOSE || request.verb == Verb.ABORT) {
      request.end().closes.add(request);
      request.end().link.onClosing(request.end(), model.now());
    }
    if (request.memory != null) {
      request.memory.user = request;
    }
    model.journal.note(member.name, Moment.Sort.REQUEST_BEGINS, request.id + 1L, request.step);
  }

  /** Takes note of a future that a thread has found complete, perhaps before its callback. */
  @SuppressWarnings("FutureReturnValueIgnored") // It runs at once.
  void observe(Request request) {
    if (request.future != null && request.future.isDone()) {
      request.future.whenComplete(
          (value, thrown) -> model.stage.guard(() -> onEnd(request, value, thrown)));
    }
  }

  private void onEnd(Request request, @Nullable Object value, @Nullable Throwable thrown) {
    if (!request.isPending()) {
      return;
    }
    Member member = request.member;
    times.check(request);
    request.endedAt = model.now();
    boolean faulty = readOutcome(request, value, thrown);
    member.pending.remove(request);
    Lane lane = request.lane;
    if (lane != null) {
      lane.pending.remove(request);
      lane.counted -= request.future != null && !request.endsSomething() ? 1 : 0;
    }
    model.journal.digest(31L * request.id + Words.of(request.outcome).hashCode());
    model.journal.note(
        member.name, Moment.Sort.REQUEST_ENDS, request.id + 1L, Words.of(request.outcome));
    if (!faulty) {
      causes.check(request);
    }
    Objects.requireNonNull(readers.remove(request))
        .accept(request.outcome == Outcome.DONE ? value : null);
    release(request);
  }

  /** Returns true if it ended with an exception that stands for no status. */
  private boolean readOutcome(Request request, @Nullable Object value, @Nullable Throwable thrown) {
    boolean byValue = TIMED_OUT_VALUE.equals(value);
    if (thrown == null) {
      request.outcome = byValue ? Outcome.TIMED_OUT : Outcome.DONE;
      // A blocking close does not tell how it went.
      boolean silent = request.verb == Verb.CLOSE && request.future == null;
      request.effect = byValue || silent ? null : Effect.COMPLETE;
    } else {
      boolean wrapped =
          thrown instanceof CancellationException || thrown instanceof TimeoutException;
      if (!((wrapped ? thrown.getCause() : thrown) instanceof RequestFailedException failure)) {
        causes.checkThrown(request, thrown);
        request.outcome = Outcome.REFUSED;
        request.effect = Effect.NONE;
        return true;
      }
      request.outcome = Outcome.of(failure.status());
      request.effect = failure.effect();
      request.failure = failure;
    }
    Step limit = request.outcome == Outcome.TIMED_OUT ? request.limit : null;
    boolean asAsked =
        byValue == (limit != null && limit.has(Field.OR_VALUE))
            && (byValue || thrown instanceof TimeoutException) == (limit != null);
    model.require(
        (asAsked
                || (request.limit != null
                    && (model.heldUntil() >= request.madeAt || !causes.isPlain(request))))
            && thrown instanceof CancellationException == (request.outcome == Outcome.CANCELLED),
        Check.EXCEPTION,
        request.member,
        "{} ends in the wrong form, with {}",
        request,
        thrown == null ? value : thrown);
    return false;
  }

  private void release(Request request) {
    if (request.into != null) {
      request.into.retire();
    }
    if (request.memory != null) {
      untouched.put(request, request.memory.retire());
    }
  }

  /** Checks that nothing has written to memory after its request had ended. */
  void checkHandsOff() {
    untouched.forEach((request, check) ->
        model.require(
            check.getAsBoolean(),
            Check.HANDS_OFF,
            request.member,
            "the memory of {} changed after its end",
            request));
  }
}
