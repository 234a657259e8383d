package dev.twinwire.scenarios.shared;

import dev.twinwire.Effect;
import dev.twinwire.RequestFailedException;
import dev.twinwire.SharedCall;
import dev.twinwire.SharedEndpoint;
import dev.twinwire.SharedMessage;
import dev.twinwire.scenarios.exec.Check;
import dev.twinwire.scenarios.exec.Inapplicable;
import dev.twinwire.scenarios.exec.Scripted;
import dev.twinwire.scenarios.harness.Payload;
import dev.twinwire.scenarios.script.Field;
import dev.twinwire.scenarios.script.Handler;
import dev.twinwire.scenarios.script.MemoryKind;
import dev.twinwire.scenarios.script.Outcome;
import dev.twinwire.scenarios.script.Step;
import dev.twinwire.scenarios.script.Verb;
import dev.twinwire.scenarios.threaded.WatchedBackend;
import dev.twinwire.spi.Host;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Queue;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The steps that make and answer calls, and the handlers that serve them. */
final class CallSteps {
  private static final String FAILURE = "the script fails this call";

  /** Up to this size, one endpoint's calls reach their handlers in order. */
  private static final long SMALL_BYTES = 32 << 10;

  private final Model model;
  private final Requests requests;
  private final Stalls stalls;

  /** Each call has a handler of its own, whose id is its place here. */
  private final List<Step> planned = new ArrayList<>();

  private final Map<Step, Queue<Integer>> ids = new HashMap<>();
  private final Map<Integer, Request> made = new HashMap<>();

  CallSteps(Model model, Requests requests, Stalls stalls) {
    this.model = model;
    this.requests = requests;
    this.stalls = stalls;
  }

  void plan(Step step) {
    ids.computeIfAbsent(step, _ -> new ArrayDeque<>()).add(planned.size());
    planned.add(step);
  }

  /** Sets the handlers for all the calls that a worker may get. */
  void install(Member member) {
    for (int i = 0; i < planned.size(); i++) {
      int id = i;
      Step step = planned.get(id);
      if (!step.word(Field.PEER).equals(member.name)) {
        continue;
      }
      member.mayCache |= member.settings.zeroCopyReceives();
      if (step.has(Field.BLOCKING_HANDLER)) {
        member.worker.handleBlocking(id, call -> serveBlocking(member, id, call));
      } else if (step.has(Field.LENT)) {
        member.worker.handleLent(id, call -> model.stage.guard(() -> serve(member, id, call)));
      } else {
        member.worker.handle(id, call -> model.stage.guard(() -> serve(member, id, call)));
      }
      if (handler(step) == Handler.MISSING) {
        member.worker.handle(id, null);
      }
    }
  }

  void call(Step step) {
    int id = Objects.requireNonNull(ids.get(step)).remove();
    End end = model.end(step, Field.PEER);
    Request call = new Request(step, end);
    Memory body = Memory.of(model, end.member, step, call.size());
    call.memory = body;
    call.lane = end.sends;
    made.put(id, call);
    // A reply that is kept lies outside the pool, as does such a body.
    end.member.mayCache |= end.member.settings.zeroCopyReceives();
    SharedEndpoint endpoint = Requests.endpoint(call);
    Consumer<@Nullable Object> reader = value -> onEnd(call, value);
    if (!step.has(Field.INTO) && !step.has(Field.PARTS)) {
      requests.submit(
          call,
          () -> endpoint.call(id, body.segment),
          () -> endpoint.callAsync(id, body.segment),
          reader);
      return;
    }
    Step heap =
        Step.of(Verb.CALL)
            .with(Field.MEMORY, MemoryKind.HEAP)
            .with(Field.PARTS, step.amount(Field.PARTS))
            .build();
    Memory into =
        Memory.of(
            model, end.member, heap, step.amount(step.has(Field.INTO) ? Field.INTO : Field.REPLY));
    call.into = into;
    if (step.has(Field.PARTS)) {
      requests.submit(
          call,
          () -> endpoint.call(id, body.parts(), into.parts()),
          () -> endpoint.callAsync(id, body.parts(), into.parts()),
          reader);
    } else {
      requests.submit(
          call,
          () -> endpoint.call(id, body.segment, into.segment),
          () -> endpoint.callAsync(id, body.segment, into.segment),
          reader);
    }
  }

  private void onEnd(Request call, @Nullable Object value) {
    Served served = call.served;
    Member member = call.member;
    RequestFailedException failure = call.failure;
    model.require(
        served == null || call.effect != Effect.NONE,
        Check.DELIVERY,
        member,
        "{} is safe to retry, but was served",
        call);
    if (call.outcome == Outcome.REMOTE_ERROR && failure != null) {
      model.require(
          served != null
              && (served.error != null
                  ? failure.detail().contains(served.error) && failure.errorCode() == served.code
                  : served.answer != null && served.answer.isGivenUp(model.now())),
          Check.UNJUSTIFIED,
          member,
          "{} fails otherwise than its handler said: {}, code {}",
          call,
          failure.detail(),
          failure.errorCode());
    } else if (value != null || call.outcome == Outcome.TRUNCATED) {
      SharedMessage cut = failure == null ? null : failure.truncated();
      call.length =
          cut != null
              ? cut.length()
              : value instanceof MemorySegment reply
                  ? reply.byteSize()
                  : value instanceof Long length ? length : -1;
      call.bytes =
          value instanceof MemorySegment reply
              ? reply.toArray(ValueLayout.JAVA_BYTE)
              : Objects.requireNonNull(call.into).read(Math.max(0, call.length));
      byte[] sent = served == null ? null : served.reply;
      long room = call.into == null ? Long.MAX_VALUE : call.into.segment.byteSize();
      model.require(
          sent != null
              && call.length == sent.length
              && (value == null) == (sent.length > room)
              && Arrays.equals(call.bytes, Arrays.copyOf(sent, (int) Math.min(room, sent.length))),
          Check.PAYLOAD,
          member,
          "{} does not get the reply that its handler gave",
          call);
    }
  }

  private void serve(Member member, int id, SharedCall call) {
    stalls.checkHandler(member, "a call handler");
    Served served = arrive(member, id, call);
    Request request = served.request;
    if (request.size() <= SMALL_BYTES) {
      model.require(
          request.id > served.end.lastServed,
          Check.MATCHING,
          member,
          "{} is served after a later call",
          request);
      served.end.lastServed = request.id;
    }
    call.onCancel(() -> model.stage.guard(() -> onCancel(served)));
    act(served);
    stalls.hold(member, request.step.amount(Field.SLOW_HANDLER), () -> true);
    checkBody(served);
    throwIfTold(served);
  }

  private void serveBlocking(Member member, int id, SharedCall call) throws InterruptedException {
    model.require(
        model.inCallbackOf() == null,
        Check.EXCEPTION,
        member,
        "a blocking handler runs on a progress thread");
    Served served = arrive(member, id, call);
    Step step = served.request.step;
    served.thread = Thread.currentThread();
    try {
      call.onCancel(() -> model.stage.guard(() -> onCancel(served)));
      if (!step.has(Field.NO_ANSWER)) {
        model.stage.guard(() -> act(served));
      }
      if (step.has(Field.SLOW_HANDLER)) {
        model.stage.sim.advance(Duration.ofNanos(step.amount(Field.SLOW_HANDLER)));
      }
      if (handler(step).keepsCall()) {
        awaitAnswer(served);
      }
      model.stage.guard(() -> checkBody(served));
      throwIfTold(served);
      served.failed("without an answer", 0);
    } finally {
      served.thread = null;
      model.stage.stir();
    }
  }

  private void awaitAnswer(Served served) throws InterruptedException {
    Member member = served.end.member;
    long start = model.now();
    served.parked = true;
    while (!served.answered) {
      if (Thread.interrupted()) {
        served.parked = false;
        served.failed("interrupted", 0);
        model.require(
            served.cancelsTold > 0
                || member.crashed
                || (member.isClosing()
                    && (member.mayRelay() || !model.isLate(Math.max(start, member.closeAskedAt)))),
            Check.UNJUSTIFIED,
            member,
            "the handler of {} is interrupted, but not at the start of a close",
            served.request);
        if (member.isClosing()) {
          model.journal.reach(Situation.SHARED_CLOSE_INTERRUPTS_HANDLER);
        }
        throw new InterruptedException();
      }
      member.backend.park(Host.UNLIMITED, () -> "the script's answer");
    }
    served.parked = false;
  }

  private Served arrive(Member member, int id, SharedCall call) {
    Request request = Objects.requireNonNull(made.get(id), "a call that was never made is served");
    End end =
        request.end().peers().stream()
            .filter(peer -> peer.endpoint == null || call.endpoint().equals(peer.endpoint))
            .findFirst()
            .orElseThrow();
    model.require(
        request.served == null
            && request.effect != Effect.NONE
            && handler(request.step) != Handler.MISSING,
        Check.DELIVERY,
        member,
        "{} is served twice, after it ended with no effect, or by a handler that was removed",
        request);
    Served served = new Served(request, call, end);
    request.served = served;
    member.served.add(served);
    model.stage.guard(() -> checkBody(served));
    return served;
  }

  /** Gives the answer that a handler gives at once, if it does. */
  private void act(Served served) {
    Step step = served.request.step;
    switch (handler(step)) {
      case REPLY -> reply(served, step.has(Field.ECHO));
      case FAIL -> fail(served, step.count(Field.CODE));
      default -> {}
    }
  }

  /** A handler that has answered may throw as well, and its caller gets the answer. */
  private static void throwIfTold(Served served) {
    if (handler(served.request.step) == Handler.THROW) {
      if (served.request.id % 2 == 1) {
        served.failed(WatchedBackend.Crash.TEXT, 0);
        throw new WatchedBackend.Crash();
      }
      served.failed(Scripted.TEXT, 0);
      throw new Scripted();
    }
  }

  private void onCancel(Served served) {
    Request call = served.request;
    Member member = served.end.member;
    Link link = served.end.link;
    model.require(
        ++served.cancelsTold <= served.cancelCallbacks
            && served.call.isCancelled()
            && (call.isGivenUp(model.now()) || link.isTroubled()),
        Check.UNJUSTIFIED,
        member,
        "the handler of {} is told of a cancel twice, or of none that took place",
        call);
    if (handler(call.step) == Handler.UNTIL_CANCELLED && !served.answered) {
      if (served.thread != null) {
        served.thread.interrupt();
      } else {
        reply(served, call.step.has(Field.ECHO));
      }
    }
  }

  private void checkBody(Served served) {
    Member member = served.end.member;
    // The close takes lent bodies away, but first waits for blocking handlers.
    boolean awaited =
        served.thread != null && model.now() - member.closeAskedAt < member.closeNanos();
    if (member.isRunning() || (awaited && !member.isBroken())) {
      model.require(
          Arrays.equals(
              served.call.body().toArray(ValueLayout.JAVA_BYTE),
              Objects.requireNonNull(served.request.memory).original),
          Check.PAYLOAD,
          member,
          "the body of {} is not what was sent",
          served.request);
    }
  }

  private void reply(Served served, boolean echo) {
    Request call = served.request;
    boolean echoes = echo && served.end.member.isRunning();
    served.end.member.mayCache |= echoes;
    MemorySegment reply =
        echoes ? served.call.body() : Payload.of(-call.id - 2L, call.step.count(Field.REPLY));
    served.answered = true;
    served.reply = reply.toArray(ValueLayout.JAVA_BYTE);
    served.call.reply(reply);
    wake(served);
  }

  private void fail(Served served, int code) {
    served.failed(FAILURE, code);
    if (code == 0) {
      served.call.fail(FAILURE);
    } else {
      served.call.fail(code, FAILURE);
    }
    wake(served);
  }

  void fail(Step step) {
    fail(open(step), step.count(Field.CODE));
  }

  void answer(Step step) {
    Served served = open(step);
    if (step.has(Field.ECHO)) {
      reply(served, true);
      return;
    }
    Request answer = new Request(step, served.end);
    Memory memory = Memory.of(model, answer.member, step, served.request.step.amount(Field.REPLY));
    if (served.answered) {
      memory.retire();
      throw new Inapplicable("it has been answered meanwhile");
    }
    answer.memory = memory;
    answer.bytes = memory.original;
    answer.partner = served.request;
    requests.submit(answer, () -> null, () -> served.call.replyAsync(memory.parts()), _ -> {});
    served.answered = true;
    served.answer = answer;
    served.reply = memory.original;
    wake(served);
  }

  private Served open(Step step) {
    Served served = model.request(step, Field.CALL).served;
    if (served == null || !handler(served.request.step).keepsCall()) {
      throw new Inapplicable("no handler has kept that call");
    }
    if (served.answered) {
      throw model.misuse(
          served.end.member,
          IllegalStateException.class,
          step.verb() == Verb.FAIL
              ? () -> served.call.fail(FAILURE)
              : () -> served.call.reply(MemorySegment.NULL));
    }
    checkBody(served);
    if (served.cancelsTold == served.cancelCallbacks) {
      // A callback that is set after the cancel runs too.
      served.cancelCallbacks++;
      served.call.onCancel(() -> model.stage.guard(() -> onCancel(served)));
    }
    return served;
  }

  private static void wake(Served served) {
    if (served.thread != null && served.parked) {
      served.end.member.backend.unpark(served.thread);
    }
  }

  private static Handler handler(Step step) {
    return step.choice(Field.HANDLER, Handler.REPLY);
  }
}
