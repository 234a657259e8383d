package dev.twinwire.scenarios.exec;

import dev.twinwire.Statistics;
import dev.twinwire.scenarios.harness.SimulatedFabric;
import dev.twinwire.sim.Resources;

/** Nothing left: judged from below as well, since the worker's own audit could be what is wrong. */
final class AuditChecker {
  private final Model model;
  private final Journal journal;

  AuditChecker(Model model) {
    this.model = model;
    this.journal = model.journal;
  }

  void closed(ScriptNode node) {
    for (Request request : node.pending) {
      journal.fail(
          Check.EXACTLY_ONCE, node.name(), "{} did not end when its worker closed", request);
    }
    Statistics statistics = node.worker().statistics();
    isZero(node, "pinned bytes", statistics.pinnedBytes());
    isZero(node, "pinned bytes in its context", node.context().pinnedBytes());
    isZero(node, "bytes of buffers", statistics.bufferBytes());
    isZero(node, "regions", statistics.regions());
    isZero(node, "buffers", statistics.liveBuffers());
    isZero(node, "requests", statistics.liveRequests());
    isZero(node, "endpoints", statistics.endpoints());
    isZero(node, "cache entries", statistics.cacheEntries());
    isZero(node, "unexpected messages", statistics.unexpectedMessages());
    isZero(node, "unexpected bytes", statistics.unexpectedBytes());
    isZero(node, "pending receives", statistics.pendingReceives());
    node.faults().leaks().forEach(leak -> journal.failQuoting(Check.AUDIT, node.name(), leak));
  }

  /** Looks at the simulated hosts, once the script has freed its own memory. */
  void finished() {
    SimulatedFabric simulator = model.fabric.simulator();
    for (String name : model.header.nodes()) {
      Resources left = simulator == null ? Resources.NONE : simulator.node(name).resources();
      if (!left.equals(Resources.NONE)) {
        journal.fail(Check.AUDIT, name, "the host of {} still holds {}", name, left);
      }
    }
  }

  private void isZero(ScriptNode node, String what, long value) {
    if (value != 0) {
      journal.fail(Check.AUDIT, node.name(), "after its close, {} counts {} " + what, node, value);
    }
  }
}
