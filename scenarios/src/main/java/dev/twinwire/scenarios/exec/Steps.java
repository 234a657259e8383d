package dev.twinwire.scenarios.exec;

import dev.twinwire.core.settings.Words;
import dev.twinwire.scenarios.script.Field;
import dev.twinwire.scenarios.script.Repeats;
import dev.twinwire.scenarios.script.Step;
import dev.twinwire.scenarios.script.Verb;
import dev.twinwire.sim.timeline.Moment;
import java.util.List;

/** Wires one run together, and sends each step to the class that carries it out. */
final class Steps {
  final Checkers checkers;
  final Scheduler scheduler;
  final Requests requests;
  final ConnectionSteps connections;
  final MessageSteps messages;
  final CallSteps calls;
  final FaultSteps faults;
  final Load load;

  private final Model model;
  private final List<Repeats.Turn> turns;
  private final MemorySteps memory;
  private final OneSidedSteps oneSided;
  private final Expectations expectations;

  /** How many steps have applied. */
  int carriedOut;

  Steps(Model model, List<Repeats.Turn> turns) {
    this.turns = turns;
    this.model = model;
    checkers = new Checkers(model);
    scheduler = new Scheduler(model, checkers.rest, this::closed);
    load = new Load(model, scheduler, this::carryOutAgain);
    requests = new Requests(model, checkers.blocks, checkers.all, load, this::carryOutDeferred);
    connections = new ConnectionSteps(model, checkers, requests, scheduler);
    messages = new MessageSteps(model, checkers, requests);
    calls = new CallSteps(model, checkers, requests, load);
    memory = new MemorySteps(model, checkers);
    turns.forEach(turn -> checkers.blocks.foresee(turn.step()));
    oneSided = new OneSidedSteps(model, checkers, requests);
    faults = new FaultSteps(model, scheduler, connections);
    expectations = new Expectations(model, scheduler);
  }

  /** Carries a step out, now or inside the callback that it names. */
  void take(Step step) {
    if (!step.has(Field.WHEN)) {
      carryOut(step);
      return;
    }
    try {
      Request request = model.request(step, Field.WHEN);
      Inapplicable.unless(request.isPending(), "the request in 'when' has already ended");
      request.followers.add(step);
      model.deferred.put(step, request);
    } catch (Inapplicable e) {
      leaveOut(step, e);
    }
  }

  /** Makes a connection that a step uses without having asked for it. */
  void connectFor(Step user, Step connect) {
    try {
      connections.connect(connect);
    } catch (Inapplicable e) {
      leaveOut(user, e);
    }
  }

  /** Leaves out the steps whose callback has not come by the end of the script. */
  void dropDeferred() {
    Inapplicable reason =
        new Inapplicable("the script ends before the request in 'when' does; await that");
    model.deferred.keySet().forEach(step -> leaveOut(step, reason));
  }

  private void carryOutDeferred(Step step) {
    model.deferred.remove(step);
    carryOut(step);
  }

  /** Load ends without a word where its step no longer applies. */
  private void carryOutAgain(Step step) {
    try {
      dispatch(step);
    } catch (Inapplicable e) {
      model.journal.note(step.word(Field.NODE), Moment.Sort.EVENT, 0, "the load ends: " + step);
    }
  }

  private void carryOut(Step step) {
    if (model.journal.isTraced()) {
      boolean fault = step.verb().group() == Verb.Group.FAULT;
      String lane = step.has(Field.NODE) ? step.word(Field.NODE) : "";
      model.journal.note(lane, fault ? Moment.Sort.FAULT : Moment.Sort.STEP, 0, step);
    }
    try {
      dispatch(step);
      carriedOut++;
    } catch (Inapplicable e) {
      leaveOut(step, e);
    }
  }

  /** An expectation that is left out would pass for one that held, so none ever is. */
  private void leaveOut(Step step, Inapplicable reason) {
    Journal journal = model.journal;
    if ((!model.header.isLenient() || step.verb().isExpectation()) && !journal.hasFailed()) {
      turns.stream()
          .filter(turn -> turn.step().equals(step))
          .forEach(turn -> journal.atStep(turn.index()));
      journal.fail(
          Check.SCRIPT, "", "'{}' does not apply: {}", Words.of(step.verb()), reason.getMessage());
    }
  }

  private void dispatch(Step step) {
    switch (step.verb()) {
      case CONNECT -> connections.connect(step);
      case FLUSH -> connections.flush(step);
      case CLOSE, ABORT -> connections.close(step);
      case LISTEN -> connections.listen(model.running(step));
      case UNLISTEN -> connections.unlisten(model.running(step));
      case SHUTDOWN -> connections.shutdown(model.running(step));
      case RESTART -> connections.restart(step);
      case SEND -> messages.send(step);
      case RECEIVE -> messages.receive(step);
      case DISCARD -> messages.discard(step);
      case CLAIM -> messages.claim(step);
      case TRY_CLAIM, PEEK -> messages.look(step);
      case RECEIVE_CLAIM, DISCARD_CLAIM -> messages.resolve(step, model.request(step, Field.CLAIM));
      case CALL -> calls.call(step);
      case ANSWER -> calls.answer(step, model.request(step, Field.CALL));
      case FAIL -> calls.fail(step, model.request(step, Field.CALL));
      case EXPOSE -> oneSided.expose(step);
      case REVOKE -> oneSided.revoke(step);
      case WRITE, READ, SWAP, ADD -> oneSided.access(step);
      case CANCEL -> requests.cancel(model.request(step, Field.REQUEST));
      case DEADLINE ->
          requests.setDeadline(model.request(step, Field.REQUEST), step.amount(Field.TIME));
      case ALLOCATE -> checkers.blocks.allocate(step);
      case FREE -> checkers.blocks.free(step);
      case REMAP -> checkers.blocks.remap(step);
      case INVALIDATE -> checkers.blocks.invalidate(step);
      case FILL -> memory.fill(step);
      case HEAL -> heal();
      case PROGRESS -> scheduler.progress(model.running(step));
      case DELIVER -> scheduler.deliver(step.count(Field.COUNT));
      case STEP -> scheduler.step(step.count(Field.COUNT));
      case SETTLE -> scheduler.settle(model.hasLoad());
      case RUN -> scheduler.runUntil(() -> false, step.amount(Field.TIME));
      case AWAIT -> expectations.await(step);
      case EXPECT -> expectations.expect(step);
      case EXPECT_MEMORY -> memory.expect(step);
      case EXPECT_COUNTER -> expectations.expectCounter(step);
      default -> faults.inject(step);
    }
  }

  private void heal() {
    checkers.endings.inspect();
    faults.heal();
    checkers.endings.inspect();
  }

  private void closed(ScriptNode node) {
    connections.closed(node);
  }
}
