package dev.twinwire.scenarios.exec;

import dev.twinwire.scenarios.harness.SimulatedFabric;
import dev.twinwire.scenarios.pipe.PipeNetwork;
import dev.twinwire.scenarios.script.Field;
import dev.twinwire.scenarios.script.Step;
import dev.twinwire.scenarios.script.Verb;
import dev.twinwire.sim.SimNode;
import dev.twinwire.sim.faults.Trigger;
import dev.twinwire.spi.Event;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** Steps that inject faults, each of which tells the model what it may be blamed for. */
final class FaultSteps {
  /** A longer delay, paid on every round trip, can add up to any time-out. */
  private static final long HARMLESS_DELAY_NANOS = 1_000_000;

  private final Model model;
  private final Scheduler scheduler;
  private final ConnectionSteps connections;
  private final List<Runnable> remedies = new ArrayList<>();

  /** How many stalls or holds each victim is under. */
  private final Map<Object, Integer> inForce = new HashMap<>();

  FaultSteps(Model model, Scheduler scheduler, ConnectionSteps connections) {
    this.model = model;
    this.scheduler = scheduler;
    this.connections = connections;
  }

  void inject(Step step) {
    ScriptNode node = model.node(step.word(Field.NODE));
    Inapplicable.unless(node.isRunning(), "the node has been shut down or killed");
    long nanos = step.amount(Field.TIME);
    model.hadFault = true;
    switch (step.verb()) {
      case PAUSE -> pause(node, nanos);
      case HOLD_EVENTS -> holdEvents(node, nanos);
      case HOLD_MEMORY -> holdMemory(node, nanos);
      case FAIL_CONNECTION -> {
        node.blindFaults++;
        node.faults().failQueuePair(step.count(Field.INDEX));
      }
      case REMOVE_DEVICE -> removeDevice(node);
      case REFUSE_REGISTRATION -> refuse(step, node.faults().registrations());
      case REFUSE_POST -> refuseWork(step, node, node.faults().posts());
      case REFUSE_RECEIVE -> refuseWork(step, node, node.faults().receivePosts());
      default -> simulate(step, node, Objects.requireNonNull(model.fabric.simulator()));
    }
  }

  private void simulate(Step step, ScriptNode node, SimulatedFabric simulator) {
    SimNode host = simulator.node(node.name());
    long nanos = step.amount(Field.TIME);
    switch (step.verb()) {
      case STALL -> {
        host.stall();
        endAfter(nanos, host, host::resume);
        node.stalls.add(model.now(), nanos);
        model.hinder(node, nanos);
        // A device gives up on a silent peer by itself, after a time that it may round down.
        node.ends.forEach(end -> end.link.hindrance.add(model.now(), 2 * nanos));
      }
      case KILL, POWER_OFF -> {
        connections.died(node, step.verb() == Verb.POWER_OFF);
        if (step.verb() == Verb.KILL) {
          host.kill();
        } else {
          host.powerOff();
        }
      }
      case LOSE_CONNECTION_EVENT, REJECT_CONNECTION -> {
        node.blindFaults += node.paths.size();
        if (step.verb() == Verb.LOSE_CONNECTION_EVENT) {
          host.loseConnectionEvent(1);
        } else {
          host.rejectConnection(1);
        }
        remedies.add(host::clearPlannedFaults);
      }
      default -> disturbPath(step, node, simulator);
    }
    PipeNetwork pipes = simulator.pipes();
    if (pipes != null && !step.has(Field.NIC_ONLY)) {
      strikePipes(step, host, simulator, pipes);
    }
  }

  /** Does to the host's sockets what the step has done to its NIC. */
  private void strikePipes(Step step, SimNode host, SimulatedFabric simulator, PipeNetwork pipes) {
    switch (step.verb()) {
      case STALL -> {
        pipes.stall(host, true);
        endAfter(step.amount(Field.TIME), List.of(pipes, host), () -> pipes.stall(host, false));
      }
      case KILL -> pipes.kill(host);
      case POWER_OFF -> pipes.powerOff(host);
      case LOSE_CONNECTION_EVENT -> pipes.breakConnection(host);
      case REJECT_CONNECTION -> pipes.refuseConnection(host);
      case PARTITION -> {
        SimNode peer = simulator.node(step.word(Field.PEER));
        pipes.partition(host, peer, true);
        remedies.add(() -> pipes.partition(host, peer, false));
      }
      default -> {
        SimNode peer = simulator.node(step.word(Field.PEER));
        pipes.delay(host, peer, Duration.ofNanos(step.amount(Field.TIME)));
        remedies.add(() -> pipes.delay(host, peer, Duration.ZERO));
      }
    }
    remedies.add(() -> pipes.clearPlannedFaults(host));
  }

  private void disturbPath(Step step, ScriptNode node, SimulatedFabric simulator) {
    String peer = step.word(Field.PEER);
    dev.twinwire.sim.Link path =
        simulator.simulation().link(simulator.node(node.name()), simulator.node(peer));
    if (step.verb() == Verb.PARTITION) {
      path.partition();
      connections.partitioned(node.name(), peer, step.has(Field.NIC_ONLY));
      remedies.add(path::heal);
      return;
    }
    path.delay(Duration.ofNanos(step.amount(Field.TIME)));
    remedies.add(() -> path.delay(Duration.ZERO));
    if (step.amount(Field.TIME) > HARMLESS_DELAY_NANOS) {
      model.hinder(node, Hindrance.FOR_EVER);
      model.hinder(model.node(peer), Hindrance.FOR_EVER);
    }
  }

  private void pause(ScriptNode node, long nanos) {
    node.pausedUntilNanos = Math.max(node.pausedUntilNanos, model.now() + nanos);
    model.pause(node, nanos);
    if (2 * nanos >= node.settings.peerTimeout().toNanos()) {
      Runnable look =
          () -> {
            if (node.ends.stream().anyMatch(end -> end.link.isSound())) {
              model.journal.reach(Situation.LONG_PAUSE_SURVIVED);
            }
          };
      scheduler.after(nanos + CauseChecker.SLACK_NANOS, look);
    }
  }

  private void holdEvents(ScriptNode node, long nanos) {
    node.faults().holdEvents(event -> !(event instanceof Event.DeviceFailed));
    endAfter(nanos, node, node.faults()::releaseEvents);
    model.hinder(node, nanos);
  }

  private void holdMemory(ScriptNode node, long nanos) {
    node.faults().holdOffloadedWork();
    endAfter(nanos, node.faults().host(), node.faults()::releaseOffloadedWork);
    model.hinder(node, nanos);
  }

  /** Ends a fault after its time, unless another of its kind on the same victim lasts longer. */
  private void endAfter(long nanos, Object victim, Runnable end) {
    inForce.merge(victim, 1, Integer::sum);
    scheduler.after(
        nanos,
        () -> {
          if (inForce.merge(victim, -1, Integer::sum) == 0) {
            end.run();
          }
        });
  }

  private void removeDevice(ScriptNode node) {
    node.deviceRemoved = true;
    for (End end : node.ends) {
      end.link.broken = true;
      end.link.muted = true;
    }
    node.faults().failDevices();
    if (!node.pending.isEmpty()) {
      model.journal.reach(Situation.DEVICE_FAILED_WITH_REQUESTS);
    }
  }

  private void refuse(Step step, Trigger trigger) {
    long k = step.amount(Field.AFTER) + 1;
    if (step.has(Field.REPEAT)) {
      trigger.every(k);
    } else {
      trigger.once(k);
    }
    remedies.add(trigger::off);
  }

  /** A device that refuses some work only slows a node; one that refuses all of it stops it. */
  private void refuseWork(Step step, ScriptNode node, Trigger trigger) {
    refuse(step, trigger);
    if (step.has(Field.REPEAT) && step.amount(Field.AFTER) == 0) {
      model.hinder(node, Hindrance.FOR_EVER);
    }
  }

  /** Ends the faults that do not pass by themselves. */
  void heal() {
    remedies.forEach(Runnable::run);
    remedies.clear();
    model.nodes.forEach(node -> node.hindrance.heal(model.now()));
    connections.healed();
  }
}
