package dev.twinwire.scenarios.shared;

import static dev.twinwire.scenarios.threaded.Stage.MILLISECOND;
import static dev.twinwire.scenarios.threaded.Stage.SLACK;

import dev.twinwire.LeakException;
import dev.twinwire.scenarios.exec.Check;
import dev.twinwire.scenarios.exec.Inapplicable;
import dev.twinwire.scenarios.exec.Report;
import dev.twinwire.scenarios.exec.Target;
import dev.twinwire.scenarios.script.Field;
import dev.twinwire.scenarios.script.MemoryKind;
import dev.twinwire.scenarios.script.Script;
import dev.twinwire.scenarios.script.Step;
import dev.twinwire.scenarios.script.Verb;
import dev.twinwire.scenarios.threaded.Actor;
import dev.twinwire.scenarios.threaded.Play;
import dev.twinwire.scenarios.threaded.Stage;
import dev.twinwire.scenarios.threaded.WatchedBackend;
import dev.twinwire.spi.Host;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.logging.LogRecord;
import java.util.stream.Stream;

/** Runs a {@code shared} script: hands each step to its thread, and ends the run. */
public final class SharedRun implements Play {
  /** The end of a run receives this many messages that are left, and discards the others. */
  private static final int MOST_RECEIVED = 64;

  private static final int MOST_DRAINED = 1000;

  private final Stage stage;
  private final Model model;
  private final Stalls stalls;
  private final MatchChecker matching;
  private final RestChecker rest;
  private final Requests requests;
  private final FutureSteps futures;
  private final MessageSteps messages;
  private final CallSteps calls;
  private final ConnectionSteps connections;
  private final OneSidedSteps oneSided;
  private final WorkerSteps workers;
  private final Expectations expectations;
  private final Set<Step> deferred = new LinkedHashSet<>();
  private boolean started;

  private SharedRun(Stage stage) {
    this.stage = stage;
    model = new Model(stage);
    stalls = new Stalls(model);
    matching = new MatchChecker(model);
    Redials redials = new Redials(model);
    CauseChecker causes = new CauseChecker(model);
    TimeChecker times = new TimeChecker(model, stalls, redials);
    rest = new RestChecker(model, times, causes, matching, redials);
    requests = new Requests(model, stalls, causes, times);
    futures = new FutureSteps(model, requests);
    messages = new MessageSteps(model, requests, matching, rest);
    calls = new CallSteps(model, requests, stalls);
    connections = new ConnectionSteps(model, requests, causes, stalls, redials);
    oneSided = new OneSidedSteps(model, requests, connections);
    workers = new WorkerSteps(model, redials, calls, connections);
    expectations = new Expectations(model);
  }

  /** Runs a script on the calling thread, which becomes the script's own. */
  public static Report run(Script script, Target target, boolean traced) {
    return Stage.run(script, target, traced, SharedRun::new);
  }

  /** Returns the names of the probes that its runs can hit. */
  public static List<String> probes() {
    return Stream.of(Situation.values()).map(Enum::name).toList();
  }

  @Override
  public void begin(List<Step> steps) {
    steps.stream().filter(step -> step.verb() == Verb.CALL).forEach(calls::plan);
    try {
      stage.header.nodes().forEach(workers::start);
    } catch (Inapplicable e) {
      if (!stage.header.isLenient()
          || steps.stream().anyMatch(step -> step.verb().isExpectation())) {
        stage.journal.fail(Check.SCRIPT, "", "the cluster cannot be set up: {}", e.getMessage());
      }
      return;
    }
    started = true;
    Set<Model.Slot> seen = new HashSet<>();
    for (Step step : steps) {
      Field peer = step.has(Field.PEER) ? Field.PEER : step.has(Field.TO) ? Field.TO : Field.SOURCE;
      if (step.verb().options().contains(Field.LINK)
          && step.has(peer)
          && !step.word(peer).equals(Script.ANY)
          && seen.add(Model.Slot.of(step, peer))
          && step.verb() != Verb.CONNECT) {
        connections.connect(
            Step.of(Verb.CONNECT)
                .with(Field.NODE, step.word(Field.NODE))
                .with(Field.PEER, step.word(peer))
                .with(Field.LINK, step.amount(Field.LINK))
                .build());
      }
    }
    rest.settle();
  }

  @Override
  public void take(Step step) {
    if (!started) {
      return;
    }
    Runnable action = () -> dispatch(step);
    boolean waits = step.has(Field.BLOCKING) || step.verb() == Verb.JOIN;
    try {
      if (step.has(Field.WHEN)) {
        defer(step, waits, action);
      } else if (step.verb() != Verb.INTERRUPT && (waits || step.has(Field.THREAD))) {
        Member member = owner(step);
        Host host = Objects.requireNonNull(model.hosts.get(member.name)).backend().host();
        member
            .actors
            .computeIfAbsent(
                step.count(Field.THREAD), number -> new Actor(stage, host, "thread " + number))
            .give(step, action);
      } else {
        stage.carryOut(step, action);
      }
    } catch (Inapplicable reason) {
      stage.leaveOut(step, reason);
    }
  }

  private void defer(Step step, boolean waits, Runnable action) {
    Request trigger = model.request(step, Field.WHEN);
    Inapplicable.unless(
        trigger.isPending() && trigger.future != null, trigger + " has no callback to come");
    deferred.add(step);
    trigger.sequels.add(() -> {
      if (deferred.remove(step)) {
        stage.carryOut(
            step,
            () -> {
              Inapplicable.unless(
                  !waits || model.inCallbackOf() != null,
                  "it would hold up the thread that stands in");
              action.run();
            });
      }
    });
  }

  /** Returns the worker whose threads take a step. */
  private Member owner(Step step) {
    if (step.has(Field.NODE)) {
      return model.member(step);
    }
    Request named = model.request(step, step.verb().arguments().getFirst());
    return step.has(Field.CALL)
        ? model.member(
            named.end().link.nodes().stream()
                .filter(node -> !node.equals(named.member.name))
                .findFirst()
                .orElseThrow())
        : named.member;
  }

  private void dispatch(Step step) {
    switch (step.verb()) {
      case CONNECT -> connections.connect(step);
      case ACCEPT -> connections.accept(step);
      case LISTEN -> connections.listen(model.member(step));
      case UNLISTEN -> connections.unlisten(model.member(step));
      case FLUSH -> connections.flush(step, model.end(step, Field.PEER));
      case CLOSE, ABORT -> connections.close(step);
      case SEND -> messages.send(step);
      case RECEIVE -> messages.receive(step);
      case DISCARD -> messages.discard(step);
      case CLAIM -> messages.claim(step);
      case TRY_CLAIM, PEEK -> messages.look(step);
      case RECEIVE_CLAIM, DISCARD_CLAIM -> messages.resolve(step);
      case CALL -> calls.call(step);
      case ANSWER -> calls.answer(step);
      case FAIL -> calls.fail(step);
      case EXPOSE -> oneSided.expose(step);
      case REVOKE -> oneSided.revoke(step);
      case WRITE, READ, SWAP, ADD -> oneSided.access(step);
      case CANCEL -> futures.cancel(step);
      case DEADLINE -> futures.deadline(step);
      case JOIN -> futures.join(step);
      case INTERRUPT -> futures.interrupt(step);
      case FREE -> futures.free(step);
      case SHUTDOWN ->
          workers.shutdown(
              model.member(step), step.has(Field.LEAKY), model.member(step).worker::close);
      case RESTART -> workers.restart(model.member(step));
      case CRASH, REMOVE_DEVICE -> workers.breakDown(model.member(step), step.verb() == Verb.CRASH);
      case FAIL_CONNECTION -> workers.failConnection(step);
      case PARTITION -> workers.partition(step);
      case HEAL -> workers.heal();
      case STEP -> move(step.count(Field.COUNT));
      case SETTLE -> rest.settle();
      case RUN -> run(step.amount(Field.TIME));
      case AWAIT -> expectations.await(step);
      case EXPECT -> expectations.expect(step);
      default -> throw new Inapplicable("shared workers have no such step");
    }
  }

  private void move(int moves) {
    for (int i = 0; i < moves && stage.sim.nanosToNextEvent() < MILLISECOND; i++) {
      stage.sim.step();
    }
  }

  /** A long run begins and ends at rest, so that no keepalive makes up for a lost wake-up. */
  private void run(long nanos) {
    long end = model.now() + nanos;
    if (nanos > SLACK) {
      rest.settle();
    }
    stage.pass(Math.max(0, end - model.now()));
    if (nanos > SLACK) {
      rest.settle();
      model.members.forEach(rest::checkCache);
    }
  }

  @Override
  public void finish() {
    deferred.forEach(step ->
        stage.leaveOut(
            step,
            new Inapplicable("the script ends before the request in 'when' does; await that")));
    deferred.clear();
    rest.settle();
    workers.heal();
    List<Actor> actors =
        model.members.stream().flatMap(member -> member.actors.values().stream()).toList();
    actors.forEach(Actor::dismiss);
    // Each node in turn closes under callbacks that are still slow, or else finds all at rest.
    if (model.holding == 0 && started) {
      drain();
    }
    for (Member member : model.members) {
      workers.shutdown(member, false, member.context::close);
      stage.journal.stopIfFailed();
    }
    stage.until(() -> model.holding == 0 && actors.stream().allMatch(Actor::isIdle));
    futures.awaitStages();
    stage.until(
        () -> model.members.stream().allMatch(member -> member.backend.threads().isEmpty()));
    model.members.forEach(workers::audit);
    requests.checkHandsOff();
  }

  /** Lets connections end that are bound to, and receives the messages that are left. */
  private void drain() {
    long notice =
        model.links.stream()
            .filter(link ->
                !link.steady
                    && link.ends().stream().anyMatch(end -> end.isUsable() && !end.isGone()))
            .mapToLong(Link::noticeNanos)
            .max()
            .orElse(0);
    if (notice > 0) {
      run(notice + 2 * SLACK);
    }
    for (Member member : model.newest.values()) {
      member.ends.stream().filter(End::isUsable).forEach(connections::watch);
      member.ends.stream().filter(End::isUsable).limit(1).forEach(end -> Guards.check(model, end));
      List<Request> left = member.isRunning() ? matching.untakenFor(member) : List.of();
      long longest = left.stream().mapToLong(Request::size).max().orElse(0);
      for (int i = 0; i < Math.min(left.size(), MOST_DRAINED); i++) {
        Step.Builder step =
            i < MOST_RECEIVED
                ? Step.of(Verb.RECEIVE)
                    .with(Field.SIZE, longest)
                    .with(Field.MEMORY, MemoryKind.HEAP)
                : Step.of(Verb.DISCARD);
        dispatch(
            step.with(Field.NODE, member.name)
                .with(Field.SOURCE, Script.ANY)
                .with(Field.MASK, 0)
                .build());
      }
    }
    rest.settle();
    model.members.forEach(rest::checkPool);
    model.members.forEach(rest::checkCache);
  }

  @Override
  public boolean accountsFor(LogRecord error) {
    Member member =
        model.members.stream()
            .filter(each -> each.backend.ownsCurrentThread())
            .findFirst()
            .orElse(null);
    if (member != null
        && String.valueOf(error.getMessage()).startsWith("a callback does not return")) {
      stalls.onDeputy(member);
      return true;
    }
    if (error.getThrown() instanceof WatchedBackend.Crash
        && "a call handler threw".equals(error.getMessage())) {
      return true;
    }
    return member != null
        && (error.getThrown() instanceof LeakException
            ? member.mayRelay()
            : member.isBroken()
                && (error.getThrown() == null
                    || error.getThrown() instanceof WatchedBackend.Crash));
  }
}
