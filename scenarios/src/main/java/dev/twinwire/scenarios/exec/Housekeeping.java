package dev.twinwire.scenarios.exec;

import dev.twinwire.Buffer;
import dev.twinwire.LimitException;
import dev.twinwire.Statistics;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** A worker that is left alone gives back idle slabs, and the registrations of closed arenas. */
final class Housekeeping {
  /** The stated time for a slab, which is the longer of the two. */
  private static final long NANOS = 2_000_000_000 + CauseChecker.SLACK_NANOS;

  private final Model model;
  private final Scheduler scheduler;
  private final Blocks blocks;

  Housekeeping(Model model, Scheduler scheduler, Blocks blocks) {
    this.model = model;
    this.scheduler = scheduler;
    this.blocks = blocks;
  }

  void check() {
    List<ScriptNode> nodes = model.nodes.stream().filter(ScriptNode::isWorking).toList();
    List<ScriptNode> emptied = nodes.stream().filter(blocks::freeIdle).toList();
    scheduler.runUntil(() -> false, NANOS);
    for (ScriptNode node : emptied) {
      // Bodies and replies that are kept belong to the garbage collector.
      boolean hadCalls = node.ends.stream().anyMatch(end -> end.calls + end.other().calls > 0);
      if (!hadCalls && node.worker().statistics().cacheEntries() > 0) {
        model.journal.fail(Check.AUDIT, node.name(), "{} still caches memory that was freed", node);
      }
    }
    Map<ScriptNode, Statistics> before = new HashMap<>();
    for (ScriptNode node : nodes) {
      before.put(node, node.worker().statistics());
      useABuffer(model.running(node));
    }
    scheduler.runUntil(() -> false, NANOS);
    for (ScriptNode node : nodes) {
      Statistics now = node.worker().statistics();
      // A device that loses shared receives gets others in their place.
      boolean mayHaveGrown =
          model.hadFault || node.ends.stream().anyMatch(end -> !end.link.isSound());
      if (!mayHaveGrown && now.bufferBytes() > before.getOrDefault(node, now).bufferBytes()) {
        model.journal.fail(
            Check.AUDIT, node.name(), "{} keeps a slab that has long been idle", node);
      }
    }
  }

  private void useABuffer(ScriptNode node) {
    try (Buffer buffer = node.worker().allocate(64L << Math.floorMod(model.header.seed(), 13))) {
      buffer.segment().fill((byte) 1);
    } catch (LimitException e) {
      var _ = model.overLimit(node, e, node.isShortOfPins(256 << 10));
    }
  }
}
