package dev.twinwire.scenarios.exec;

import dev.twinwire.Call;
import dev.twinwire.scenarios.script.Field;
import dev.twinwire.scenarios.script.Handler;
import dev.twinwire.scenarios.script.MemoryKind;
import dev.twinwire.scenarios.script.Step;
import dev.twinwire.scenarios.script.Verb;
import java.util.LinkedHashSet;
import java.util.Set;

/** Steps that call and answer. Each call has a handler id of its own, which identifies it. */
final class CallSteps {
  private final Model model;
  private final CallChecker checker;
  private final Requests requests;

  /** The calls that have been served and not yet answered, oldest first. */
  final Set<Request> open = new LinkedHashSet<>();

  CallSteps(Model model, CallChecker checker, Requests requests) {
    this.model = model;
    this.checker = checker;
    this.requests = requests;
  }

  void call(Step step) {
    End end = model.end(step, Field.PEER);
    ScriptNode server = end.other().node;
    Request call = requests.create(step, end.node, end);
    Handler handler = step.choice(Field.HANDLER, Handler.REPLY);
    int id = (int) call.serial;
    Loan loan = requests.lend(call, call.size(), false);
    call.mayBeRefused =
        handler == Handler.MISSING
            || !server.isRunning()
            || call.size() > server.settings.maxCallBytes()
            || step.amount(Field.REPLY) > end.node.settings.maxCallBytes();
    if (handler != Handler.MISSING && server.isRunning()) {
      server.worker().handle(id, served -> serve(call, handler, served));
    }
    requests.start(call, done -> end.endpoint().call(id, loan.slice(), done));
  }

  private void serve(Request call, Handler handler, Call served) {
    End end = call.end().other();
    model.guard(end.node, () -> checker.served(call, served));
    call.served = served;
    call.answered = handler == Handler.FAIL || handler == Handler.THROW;
    if (!call.answered) {
      end.openCalls++;
      open.add(call);
    }
    switch (handler) {
      case REPLY -> model.guard(end.node, () -> reply(fromHeap(call), call, served));
      case FAIL -> served.fail(Scripted.TEXT);
      case THROW -> throw new Scripted();
      default -> {}
    }
  }

  /** Returns a step that answers from memory which no limit can refuse. */
  static Step fromHeap(Request call) {
    String name = call.step.has(Field.AS) ? call.step.word(Field.AS) : "call";
    return Step.of(Verb.ANSWER).with(Field.CALL, name).with(Field.MEMORY, MemoryKind.HEAP).build();
  }

  void answer(Step step, Request call) {
    Call served = call.served;
    if (served == null) {
      throw new Inapplicable("the call has not reached its handler; settle first");
    }
    ScriptNode node = model.running(call.end().other().node);
    if (call.answered) {
      model.misuse(step, node, IllegalStateException.class, () -> served.fail(Scripted.TEXT));
      throw new Inapplicable("the call has been answered");
    }
    if (!call.isPending()) {
      model.journal.reach(Situation.CALL_ANSWERED_LATE);
    }
    checker.checkBody(call, served);
    reply(step, call, served);
  }

  private void reply(Step step, Request call, Call served) {
    End end = call.end().other();
    Request answer = requests.create(step, end.node, end);
    Loan loan = requests.lend(answer, call.step.amount(Field.REPLY), false);
    answer.partner = call;
    answer.mayBeRefused = call.mayBeRefused;
    call.partner = answer;
    call.answered = true;
    end.openCalls--;
    open.remove(call);
    requests.start(answer, done -> served.reply(loan.slice(), done));
  }
}
