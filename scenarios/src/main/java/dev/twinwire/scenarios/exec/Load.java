package dev.twinwire.scenarios.exec;

import dev.twinwire.scenarios.harness.SimulatedFabric;
import dev.twinwire.scenarios.pipe.PipeNetwork;
import dev.twinwire.scenarios.script.Field;
import dev.twinwire.scenarios.script.Step;
import java.util.function.Consumer;

/** Keeps workers busy: callbacks that take time, and requests that start again when they end. */
final class Load {
  /** Keeps a run short whatever its script says. */
  private static final int MOST_RESTARTS = 50_000;

  private final Model model;
  private final Scheduler scheduler;
  private final Consumer<Step> executor;
  private int restarts;
  private boolean stopped;

  Load(Model model, Scheduler scheduler, Consumer<Step> executor) {
    this.model = model;
    this.scheduler = scheduler;
    this.executor = executor;
  }

  /** Returns whether a request that succeeds may still start again. */
  boolean goesOn() {
    return !stopped && restarts < MOST_RESTARTS;
  }

  /** From now on callbacks take no time, and nothing starts again. */
  void stop() {
    stopped = true;
  }

  /** Does what a request's step asks of its callback, once the checkers have seen the result. */
  void inCallback(Request request) {
    takeTime(request.node, request.step.amount(Field.SLOW));
    if (request.step.has(Field.AGAIN)
        && request.hasReceived()
        && !request.cancelled
        && goesOn()
        && !model.journal.hasFailed()) {
      restarts++;
      executor.accept(request.step);
    }
  }

  /** Stays in a node's callback for a time, while the rest of the cluster moves. */
  void takeTime(ScriptNode node, long nanos) {
    if (nanos == 0 || stopped || !node.isRunning()) {
      return;
    }
    long now = model.now();
    if (model.nodes.stream().anyMatch(other -> other.entered && !other.equals(node))) {
      // The other worker is further down this stack, and could not return meanwhile.
      node.pausedUntilNanos = Math.max(node.pausedUntilNanos, now) + nanos;
      model.pause(node, node.pausedUntilNanos - now);
      return;
    }
    node.hindrance.add(now, nanos);
    node.longestCallbackNanos = Math.max(node.longestCallbackNanos, nanos);
    node.shortestCallbackNanos = Math.min(node.shortestCallbackNanos, nanos);
    node.slowCallbacks++;
    SimulatedFabric simulator = model.fabric.simulator();
    PipeNetwork pipes = simulator == null ? null : simulator.pipes();
    if (simulator != null && pipes != null) {
      pipes.busy(simulator.node(node.name()), nanos);
    }
    scheduler.runUntil(() -> false, nanos);
    if (node.hindrance.longestNanos() > node.settings.peerTimeout().toNanos()
        && node.ends.stream().anyMatch(end -> end.link.isSound())) {
      model.journal.reach(Situation.LONG_BACKLOG_SURVIVED);
    }
  }
}
