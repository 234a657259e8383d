package dev.twinwire.scenarios.store;

import dev.twinwire.LimitException;
import dev.twinwire.memory.ServerStatistics;
import dev.twinwire.scenarios.exec.Check;
import dev.twinwire.scenarios.exec.Inapplicable;
import dev.twinwire.scenarios.script.Field;
import dev.twinwire.scenarios.script.Step;
import dev.twinwire.scenarios.script.Verb;
import dev.twinwire.scenarios.threaded.Actor;
import dev.twinwire.scenarios.threaded.Stage;
import dev.twinwire.scenarios.threaded.WatchedBackend;
import dev.twinwire.sim.Resources;
import dev.twinwire.sim.SimNode;
import dev.twinwire.spi.Host;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The steps that start and stop the server, and that make hosts and links fail. */
final class HostSteps {
  private final Model model;
  private final Stage stage;
  private final Host host;
  private final Thread thread = Thread.currentThread();
  private final List<Runnable> healings = new ArrayList<>();
  private final Set<String> partitioned = new HashSet<>();

  /** Closes servers, which takes a thread that may wait. */
  private @Nullable Actor operator;

  /** For the script's own thread, which waits through this host. */
  HostSteps(Model model, Host host) {
    this.model = model;
    this.stage = model.stage;
    this.host = host;
  }

  boolean isBusy() {
    return operator != null && !operator.isIdle();
  }

  boolean isPartitioned(String node) {
    return partitioned.contains(node);
  }

  void serve(Step step) {
    String name = step.word(Field.NODE);
    SimNode node = model.node(name);
    Server old = model.server;
    Inapplicable.unless(
        old == null || (!old.isUp() && old.host.equals(node)), "a script has one server");
    Inapplicable.unless(step.amount(Field.SIZE) > 0, "a server needs some capacity");
    if (!node.isAlive()) {
      node.restart();
    }
    try {
      model.server =
          new Server(
              node,
              new WatchedBackend(stage, node.backend(), _ -> List.of()),
              stage.header.settingsOf(name).build(),
              step.amount(Field.SIZE));
    } catch (LimitException e) {
      throw new Inapplicable(String.valueOf(e.getMessage()));
    }
    model.server.disturbed = old != null;
  }

  void shutdown(Step step) {
    Server server = model.server();
    Inapplicable.unless(
        server.host.equals(model.node(step.word(Field.NODE))) && server.isUp(),
        "no server runs there");
    server.stopping = true;
    cut(server.host);
    if (operator == null) {
      operator = new Actor(stage, host, "operator");
    }
    operator.giveLater(step, () -> stop(server));
  }

  private void stop(Server server) {
    try {
      server.running.close();
      server.running.close();
      server.context.close();
      ServerStatistics last = server.running.statistics();
      if (last.usedBytes() + last.spaces() + last.blocks() + last.connections() + last.keys()
          != 0) {
        stage.journal.fail(
            Check.AUDIT, server.host.name(), "a server that has stopped still counts {}", last);
      }
      audit(server.host);
    } finally {
      host.unpark(thread);
    }
  }

  void kill(Step step) {
    SimNode node = model.node(step.word(Field.NODE));
    Server server = model.server();
    Inapplicable.unless(
        node.isAlive() && (server.isUp() || !server.host.equals(node)), "nothing runs there");
    cut(node);
    server.stopping |= server.host.equals(node);
    Client client = model.clients.remove(step.word(Field.NODE));
    if (client != null) {
      client.dead = true;
      Step under = client.actor.step();
      if (under != null && under.verb() == Verb.COMMIT) {
        stage.journal.reach(Situation.MEMORY_DEATH_IN_COMMIT);
      }
    }
    if (step.verb() == Verb.KILL) {
      node.kill();
    } else {
      node.powerOff();
    }
  }

  void restart(String name) {
    Inapplicable.unless(
        !model.node(name).isAlive() && !model.node(name).equals(model.server().host),
        "no client has died there");
    model.node(name).restart();
  }

  /** Notes that the connections of a client, or all of the server's, may have broken. */
  void cut(SimNode node) {
    model.disturb();
    for (Client client : model.clients.values()) {
      if (client.host.equals(node) || model.server().host.equals(node)) {
        client.onCut(stage.now());
      }
    }
  }

  void pause(Step step) {
    Server server = model.server();
    Inapplicable.unless(
        server.isUp()
            && server.host.equals(model.node(step.word(Field.NODE)))
            && server.pausedUntil < stage.now(),
        "only a server that runs can pause");
    server.pausedUntil = stage.now() + step.amount(Field.TIME);
    cut(server.host);
    server.host.pause();
    stage.sim.after(Duration.ofNanos(step.amount(Field.TIME)), server.host::unpause);
  }

  void partition(Step step) {
    SimNode server = model.server().host;
    SimNode one = model.node(step.word(Field.NODE));
    SimNode other = model.node(step.word(Field.PEER));
    Inapplicable.unless(
        one.equals(server) || other.equals(server), "clients do not talk to each other");
    SimNode node = one.equals(server) ? other : one;
    stage.sim.link(one, other).partition();
    partitioned.add(node.name());
    cut(node);
    model.clients.values().forEach(client -> client.partitioned |= client.host.equals(node));
    healings.add(() -> {
      stage.sim.link(one, other).heal();
      cut(node);
    });
  }

  void heal() {
    healings.forEach(Runnable::run);
    healings.clear();
    partitioned.clear();
    model.clients.values().forEach(client -> client.partitioned = false);
  }

  void audit(SimNode node) {
    if (!node.resources().equals(Resources.NONE)) {
      stage.journal.fail(Check.AUDIT, node.name(), "a process has left {}", node.resources());
    }
  }
}
