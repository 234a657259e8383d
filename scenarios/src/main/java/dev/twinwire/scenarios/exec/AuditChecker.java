package dev.twinwire.scenarios.exec;

import dev.twinwire.Statistics;
import dev.twinwire.sim.Resources;

/** Nothing left: judged from below as well, since the worker's own audit could be what is wrong. */
final class AuditChecker {
  private final Cluster cluster;
  private final Journal journal;

  AuditChecker(Cluster cluster) {
    this.cluster = cluster;
    this.journal = cluster.journal;
  }

  void closed(Node node) {
    for (Request request : node.pending) {
      journal.fail(Check.EXACTLY_ONCE, node.name, "{} did not end when its worker closed", request);
    }
    Statistics statistics = node.worker.statistics();
    isZero(node, "pinned bytes", statistics.pinnedBytes());
    isZero(node, "pinned bytes in its context", node.context.pinnedBytes());
    isZero(node, "bytes of buffers", statistics.bufferBytes());
    isZero(node, "regions", statistics.regions());
    isZero(node, "buffers", statistics.liveBuffers());
    isZero(node, "requests", statistics.liveRequests());
    isZero(node, "endpoints", statistics.endpoints());
    isZero(node, "cache entries", statistics.cacheEntries());
    isZero(node, "unexpected messages", statistics.unexpectedMessages());
    isZero(node, "unexpected bytes", statistics.unexpectedBytes());
    node.faults.leaks().forEach(leak -> journal.failQuoting(Check.AUDIT, node.name, leak));
  }

  /** Looks at the simulated hosts, once the script has freed its own memory. */
  void finished() {
    SimulatedFabric simulator = cluster.fabric.simulator();
    for (String name : cluster.header.nodes()) {
      Resources left = simulator == null ? Resources.NONE : simulator.node(name).resources();
      if (!left.equals(Resources.NONE)) {
        journal.fail(Check.AUDIT, name, "the host of {} still holds {}", name, left);
      }
    }
  }

  private void isZero(Node node, String what, long value) {
    if (value != 0) {
      journal.fail(Check.AUDIT, node.name, "after its close, {} counts {} " + what, node, value);
    }
  }
}
