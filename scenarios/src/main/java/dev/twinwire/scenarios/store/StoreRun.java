package dev.twinwire.scenarios.store;

import static dev.twinwire.scenarios.threaded.Stage.SECOND;
import static dev.twinwire.scenarios.threaded.Stage.SLACK;

import dev.twinwire.LimitException;
import dev.twinwire.Settings;
import dev.twinwire.core.settings.Words;
import dev.twinwire.memory.MemoryException;
import dev.twinwire.scenarios.exec.Check;
import dev.twinwire.scenarios.exec.Inapplicable;
import dev.twinwire.scenarios.exec.Report;
import dev.twinwire.scenarios.exec.Scripted;
import dev.twinwire.scenarios.exec.Target;
import dev.twinwire.scenarios.script.Field;
import dev.twinwire.scenarios.script.Outcome;
import dev.twinwire.scenarios.script.Script;
import dev.twinwire.scenarios.script.Step;
import dev.twinwire.scenarios.script.Verb;
import dev.twinwire.scenarios.threaded.Play;
import dev.twinwire.scenarios.threaded.Stage;
import dev.twinwire.sim.SimNode;
import dev.twinwire.sim.timeline.Moment;
import dev.twinwire.spi.Host;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.logging.LogRecord;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Runs a {@code remote-memory} script: gives each step to its client, and injects the faults. */
public final class StoreRun implements Play {
  /** A step that waits for so many events of the next client's step. */
  private static final class Planned {
    final Step step;
    boolean struck;

    Planned(Step step) {
      this.step = step;
    }
  }

  /** A question whether the connection stands, a new connection and a request may each time out. */
  private static final long LONGEST_STEP = 5 * SpaceSteps.TIMEOUT.toNanos();

  private final Stage stage;
  private final Model model;
  private final BlockSteps blocks;
  private final SpaceSteps spaces;
  private final CommitSteps commits;
  private final CounterChecker counters;
  private final Map<String, Outcome> outcomes = new HashMap<>();
  private final List<Planned> planned = new ArrayList<>();
  private final HostSteps hosts;
  private final Host host;
  private final Thread thread = Thread.currentThread();

  private StoreRun(Stage stage) {
    this.stage = stage;
    model = new Model(stage);
    blocks = new BlockSteps(model);
    spaces = new SpaceSteps(model, blocks);
    commits = new CommitSteps(model, blocks);
    counters = new CounterChecker(model);
    stage.header.nodes().forEach(name -> model.hosts.put(name, stage.sim.addNode(name)));
    host = stage.sim.addNode("script").backend().host();
    hosts = new HostSteps(model, host);
  }

  /** Runs a script on the calling thread. */
  public static Report run(Script script, Target target, boolean traced) {
    return Stage.run(script, target, traced, StoreRun::new);
  }

  /** Returns the names of the probes that its runs can hit. */
  public static List<String> probes() {
    return Stream.of(Situation.values()).map(Enum::name).toList();
  }

  @Override
  public void begin(List<Step> steps) {}

  @Override
  public void take(Step step) {
    if (step.has(Field.AT_EVENT)) {
      planned.add(new Planned(step));
    } else if (step.verb().group() != Verb.Group.SPACE) {
      stage.carryOut(step, () -> control(step));
      awaitIdle();
    } else {
      List<Planned> due = step.verb() == Verb.GARBLE ? List.of() : List.copyOf(planned);
      planned.removeAll(due);
      model.racing = due.stream().anyMatch(each -> each.step.verb() == Verb.RECOVER);
      give(step);
      due.forEach(
          each -> stage.sim.afterEvents(each.step.amount(Field.AT_EVENT), () -> strike(each)));
      awaitIdle();
      due.forEach(this::strike);
      awaitIdle();
      model.racing = false;
      checkOwner(model.clients.get(step.word(Field.NODE)), step);
    }
    if (model.server != null && model.server.isUp()) {
      counters.check(model.server);
    }
  }

  /** The script's own thread is not the one that opened the space. */
  private void checkOwner(@Nullable Client client, Step step) {
    if (step.verb() == Verb.CREATE && client != null && client.opening != null) {
      model.misuse(
          client,
          WrongThreadException.class,
          "a space on another thread",
          client.opening.space::begin);
      model.misuse(
          client,
          WrongThreadException.class,
          "a space on another thread",
          client.opening.space::close);
    }
  }

  /** May run inside the simulator, and so must not wait. */
  private void strike(Planned plan) {
    if (!plan.struck) {
      plan.struck = true;
      model.disturb();
      if (plan.step.verb() == Verb.RECOVER) {
        model.clients.values().forEach(client -> client.struck |= !client.actor.isIdle());
        give(plan.step);
      } else {
        stage.carryOut(plan.step, () -> control(plan.step));
      }
      host.unpark(thread);
    }
  }

  private void give(Step step) {
    try {
      Client client = client(step);
      client.actor.giveLater(step, () -> perform(client, step));
    } catch (Inapplicable reason) {
      stage.leaveOut(step, reason);
    }
  }

  private void awaitIdle() {
    while (!stage.journal.hasFailed()
        && (model.clients.values().stream()
                .anyMatch(client -> !client.dead && !client.actor.isIdle())
            || hosts.isBusy())) {
      host.park(Host.UNLIMITED, () -> "a client to end its step");
    }
  }

  private Client client(Step step) {
    String name = step.word(Field.NODE);
    SimNode node = model.node(name);
    Inapplicable.unless(!node.equals(model.server().host), "that node is the server");
    Inapplicable.unless(node.isAlive(), "that node is dead");
    Client client = model.clients.computeIfAbsent(name, _ -> new Client(stage, name, node));
    client.partitioned |= hosts.isPartitioned(name);
    return client;
  }

  private void perform(Client client, Step step) {
    client.startedAt = stage.now();
    client.struck =
        client.actor.isInterrupted() || model.server().pausedUntil >= stage.now() - SLACK;
    Outcome outcome = Outcome.DONE;
    try {
      dispatch(client, step);
    } catch (Model.Expected e) {
      outcome = Outcome.valueOf(e.reason.name());
    } catch (MemoryException e) {
      model.checkCause(client, step, e);
      outcome =
          stage.journal.hasFailed() || client.dead
              ? Outcome.PENDING
              : Outcome.valueOf(e.reason().name());
    } catch (UncheckedIOException e) {
      if (!Scripted.TEXT.equals(Objects.requireNonNull(e.getCause()).getMessage())) {
        throw e;
      }
      outcome = Outcome.PENDING;
    } catch (LimitException e) {
      throw new Inapplicable(String.valueOf(e.getMessage()));
    } finally {
      client.finishedAt = stage.now();
      host.unpark(thread);
    }
    if (outcome == Outcome.FENCED || outcome == Outcome.SERVER_RESTARTED) {
      stage.journal.reach(
          outcome == Outcome.FENCED ? Situation.MEMORY_FENCED : Situation.MEMORY_SERVER_RESTARTED);
    }
    model.require(
        stage.now() - client.startedAt <= LONGEST_STEP,
        Check.HANG,
        client,
        "'{}' takes {} ns, although each request has a time-out",
        step,
        stage.now() - client.startedAt);
    stage.journal.digest(Words.of(outcome).hashCode());
    stage.journal.note(
        client.name, Moment.Sort.EVENT, 0, Words.of(step.verb()) + " ends as " + Words.of(outcome));
    if (step.has(Field.AS)) {
      outcomes.put(step.word(Field.AS), outcome);
    }
  }

  private void dispatch(Client client, Step step) {
    switch (step.verb()) {
      case CREATE -> spaces.create(client, step);
      case RECOVER -> spaces.recover(client, step);
      case LIST -> spaces.list(client, step);
      case LEAVE -> spaces.leave(client);
      case DESTROY -> spaces.destroy(client);
      case PUT -> blocks.put(client.opening(), step);
      case CHANGE -> blocks.change(client.opening(), step);
      case DROP -> blocks.drop(client.opening(), step);
      case LOOK -> blocks.look(client.opening(), step);
      case VERIFY -> blocks.verify(client.opening());
      case COMMIT -> commits.commit(client.opening());
      case ROLLBACK -> commits.rollback(client.opening());
      case RECONNECT -> commits.reconnect(client.opening());
      default -> Garbler.garble(model, client, step.count(Field.INDEX));
    }
  }

  private void control(Step step) {
    switch (step.verb()) {
      case SERVE -> hosts.serve(step);
      case SHUTDOWN -> hosts.shutdown(step);
      case KILL, POWER_OFF -> hosts.kill(step);
      case RESTART -> hosts.restart(step.word(Field.NODE));
      case INTERRUPT -> {
        Client client = client(step);
        client.struck = true;
        client.actor.interrupt();
        model.disturb();
      }
      case FAIL_CONNECTION -> {
        SimNode node = model.node(step.word(Field.NODE));
        Inapplicable.unless(node.failQueuePair(step.count(Field.INDEX)), "it has no connection");
        hosts.cut(node);
      }
      case PAUSE -> hosts.pause(step);
      case PARTITION -> hosts.partition(step);
      case HEAL -> hosts.heal();
      case SETTLE -> settle(false);
      case RUN -> stage.pass(step.amount(Field.TIME));
      case AWAIT, EXPECT -> expect(step);
      default -> throw new Inapplicable("remote memory has no such step");
    }
  }

  private void settle(boolean certain) {
    stage.settle();
    if (model.server != null && model.server.isUp()) {
      counters.checkAtRest(model.server, certain);
    }
  }

  private void expect(Step step) {
    Outcome outcome = outcomes.get(step.word(Field.REQUEST));
    if (outcome == null) {
      throw new Inapplicable("that step has not been carried out, or its node died in it");
    }
    if (step.verb() == Verb.EXPECT
        && outcome != step.value(Field.OUTCOME)
        && !step.choices(Field.OR).contains(outcome)) {
      stage.journal.fail(
          Check.EXPECTATION, "", "'{}' ends as {}", step.word(Field.REQUEST), Words.of(outcome));
    }
  }

  /** Recovers, verifies and destroys every space, and then finds the server empty. */
  @Override
  public void finish() {
    planned.forEach(
        each -> stage.leaveOut(each.step, new Inapplicable("no client's step follows it")));
    planned.clear();
    hosts.heal();
    Server server = model.server;
    if (server == null) {
      return;
    }
    stage.pass(Math.max(0, server.pausedUntil + 2 * SLACK - stage.now()));
    for (Client client : List.copyOf(model.clients.values())) {
      take(Step.of(Verb.LEAVE).with(Field.NODE, client.name).build());
    }
    if (server.isUp()) {
      String heir = "the heir";
      model.hosts.put(heir, stage.sim.addNode(heir));
      // A server takes this long to miss a host that has lost its power.
      Settings settings = server.context.settings();
      stage.pass(
          server.disturbed || stage.drainsSlowly()
              ? settings
                      .peerTimeout()
                      .plus(settings.keepaliveInterval().multipliedBy(2))
                      .plus(settings.connectTimeout())
                      .toNanos()
                  + 2 * SECOND
              : 0);
      settle(true);
      for (String name : List.copyOf(server.spaces.keySet())) {
        take(
            Step.of(Verb.RECOVER)
                .with(Field.NODE, heir)
                .with(Field.SPACE, Model.spaceNumber(name))
                .build());
        take(Step.of(Verb.DESTROY).with(Field.NODE, heir).build());
      }
      take(Step.of(Verb.SHUTDOWN).with(Field.NODE, server.host.name()).build());
    }
    stage.journal.stopIfFailed();
    for (Client client : model.clients.values()) {
      // A space closes its own worker, so the context has nothing left to close.
      hosts.audit(client.host);
      client.context.close();
    }
  }

  @Override
  public boolean accountsFor(LogRecord error) {
    return false;
  }
}
