package dev.twinwire.scenarios.exec;

import dev.twinwire.Call;
import dev.twinwire.CallHandler;
import dev.twinwire.Completion;
import dev.twinwire.Endpoint;
import dev.twinwire.scenarios.script.Field;
import dev.twinwire.scenarios.script.Handler;
import dev.twinwire.scenarios.script.MemoryKind;
import dev.twinwire.scenarios.script.Step;
import dev.twinwire.scenarios.script.Verb;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;

/** Steps that call and answer. Each call has a handler id of its own, which identifies it. */
final class CallSteps {
  private final Model model;
  private final Checkers checkers;
  private final Requests requests;
  private final Load load;

  CallSteps(Model model, Checkers checkers, Requests requests, Load load) {
    this.load = load;
    this.model = model;
    this.checkers = checkers;
    this.requests = requests;
  }

  void call(Step step) {
    End end = model.end(step, Field.PEER);
    ScriptNode server = end.other().node;
    Request call = requests.create(step, end.node, end);
    Handler handler = step.choice(Field.HANDLER, Handler.REPLY);
    ToLongFunction<Completion> start = withMemory(call, end.endpoint());
    call.mayBeRefused = handler == Handler.MISSING || call.size() > server.settings.maxCallBytes();
    if (handler != Handler.MISSING && server.isRunning()) {
      CallHandler code = handle -> serve(new Served(call, handle), handler);
      if (step.has(Field.LENT)) {
        server.worker().handleLent((int) call.serial, code);
      } else {
        server.worker().handle((int) call.serial, code);
      }
    }
    end.other().ownWork++;
    end.link.tookRoom |= !Room.isSmall(call);
    requests.start(call, start);
  }

  void answer(Step step, Request call) {
    reply(step, unanswered(step, call));
  }

  void fail(Step step, Request call) {
    Served served = unanswered(step, call);
    noteFailure(served, step.count(Field.CODE));
    failWithCode(served);
  }

  /** Answers a call that the script has left open. */
  void answerLeft(Served served) {
    answer(fromHeap(served.call), served.call);
  }

  /** Lends a call its memory, and returns the form of call that takes it. */
  private ToLongFunction<Completion> withMemory(Request call, Endpoint endpoint) {
    int id = (int) call.serial;
    Loan body = requests.lend(call, call.size(), false);
    if (Stream.of(Field.INTO, Field.INTO_MEMORY, Field.INTO_BLOCK, Field.PARTS)
        .noneMatch(call.step::has)) {
      return done -> endpoint.call(id, body.slice(), done);
    }
    Loan reply = requests.lendForReply(call, asReceive(call.step));
    return body.parts > 1
        ? done -> endpoint.call(id, body.slices(), reply.slices(), done)
        : done -> endpoint.call(id, body.slice(), reply.slice(), done);
  }

  /** Returns a receive that asks for the memory which a call brings for its reply. */
  private static Step asReceive(Step call) {
    Field replySize = call.has(Field.ECHO) ? Field.SIZE : Field.REPLY;
    Step.Builder receive =
        Step.of(Verb.RECEIVE)
            .with(Field.SIZE, call.amount(call.has(Field.INTO) ? Field.INTO : replySize))
            .with(Field.PARTS, call.amount(Field.PARTS))
            .with(Field.MEMORY, call.choice(Field.INTO_MEMORY, MemoryKind.POOL));
    if (call.has(Field.INTO_BLOCK)) {
      receive.with(Field.IN, call.word(Field.INTO_BLOCK));
    }
    return receive.build();
  }

  private void serve(Served served, Handler handler) {
    model.guard(served.end.node, () -> handle(served, handler));
    if (handler == Handler.THROW) {
      throw new Scripted();
    }
  }

  private void handle(Served served, Handler handler) {
    Request call = served.call;
    served.end.openCalls.add(served);
    checkers.served(served);
    call.served = served;
    served.handle.onCancel(() -> model.guard(served.end.node, () -> onCancel(served, handler)));
    load.takeTime(served.end.node, call.step.amount(Field.SLOW_HANDLER));
    switch (handler) {
      case REPLY -> reply(fromHeap(call), served);
      case FAIL -> {
        noteFailure(served, call.step.count(Field.CODE));
        failWithCode(served);
      }
      case THROW -> noteFailure(served, 0);
      default -> {}
    }
  }

  private void onCancel(Served served, Handler handler) {
    checkers.cancels.told(served);
    if (handler == Handler.UNTIL_CANCELLED && !served.answered && served.end.node.isRunning()) {
      model.journal.reach(Situation.CALL_ANSWERED_ON_CANCEL);
      reply(fromHeap(served.call), served);
    }
  }

  /** Returns a step that answers from memory which no limit can refuse. */
  private static Step fromHeap(Request call) {
    String name = call.step.has(Field.AS) ? call.step.word(Field.AS) : "call";
    return Step.of(Verb.ANSWER).with(Field.CALL, name).with(Field.MEMORY, MemoryKind.HEAP).build();
  }

  private Served unanswered(Step step, Request call) {
    Served served = call.served;
    if (served == null) {
      throw new Inapplicable("the call has not reached its handler; settle first");
    }
    ScriptNode node = model.running(served.end.node);
    // A lent call may by now stand for another one.
    if (served.answered && !served.isLent()) {
      model.misuse(
          step, node, IllegalStateException.class, () -> served.handle.fail(Scripted.TEXT));
    }
    Inapplicable.unless(!served.answered, "the call has been answered");
    if (!call.isPending()) {
      model.journal.reach(Situation.CALL_ANSWERED_LATE);
    }
    checkers.calls.checkBody(served);
    checkers.cancels.checkCause(served);
    return served;
  }

  private static void noteFailure(Served served, int code) {
    served.answer();
    served.failed = true;
    served.errorCode = code;
  }

  private static void failWithCode(Served served) {
    served.errorText = Scripted.text(served.call.serial, Scripted.ERROR_BYTES);
    if (served.errorCode == 0) {
      served.handle.fail(served.errorText);
    } else {
      served.handle.fail(served.errorCode, served.errorText);
    }
  }

  private void reply(Step step, Served served) {
    Request call = served.call;
    Call handle = served.handle;
    Request answer = requests.create(step, served.end.node, served.end);
    ToLongFunction<Completion> start;
    if (step.has(Field.ECHO) || call.step.has(Field.ECHO)) {
      MemorySegment body = handle.body();
      answer.sent = body.toArray(ValueLayout.JAVA_BYTE);
      start = done -> handle.reply(body, done);
    } else {
      Loan loan = requests.lend(answer, call.step.amount(Field.REPLY), false);
      start =
          done ->
              loan.parts > 1 ? handle.reply(loan.slices(), done) : handle.reply(loan.slice(), done);
    }
    call.end().link.tookRoom |= call.replyLoan == null && answer.sent.length > 0;
    call.replyTooLong =
        call.replyLoan == null && answer.sent.length > call.node.settings.maxCallBytes();
    answer.partner = call;
    call.partner = answer;
    served.answer();
    served.end.ownWork--;
    requests.start(answer, start);
  }
}
