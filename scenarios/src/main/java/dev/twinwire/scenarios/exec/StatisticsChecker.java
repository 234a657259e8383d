package dev.twinwire.scenarios.exec;

import dev.twinwire.Endpoint;
import dev.twinwire.Statistics;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/** What a worker says of itself is true, as far as the script can count it. */
final class StatisticsChecker implements Checker {
  private final Model model;
  private final Blocks blocks;

  StatisticsChecker(Model model, Blocks blocks) {
    this.model = model;
    this.blocks = blocks;
  }

  @Override
  public @Nullable Overdue overdue() {
    for (ScriptNode node : model.nodes) {
      String wrong = node.isRunning() ? firstWrong(node) : null;
      if (wrong != null) {
        return new Overdue(
            Check.LIMITS, node, wrong + " of {} differ from the script's count", node);
      }
    }
    return null;
  }

  private @Nullable String firstWrong(ScriptNode node) {
    Statistics said = node.worker().statistics();
    long held = sum(node, end -> end.held);
    long sent = sum(node, end -> end.departed.size());
    long arrived = sum(node, end -> end.arrivals);
    long calls = sum(node, end -> end.calls + end.other().calls);
    if (said.liveBuffers() != blocks.pooledAt(node)) {
      return "the liveBuffers";
    } else if (said.pinnedBytes() != node.context().pinnedBytes()) {
      return "the pinnedBytes";
    } else if (said.unexpectedMessages() < held
        || said.unexpectedMessages() > held + sum(node, end -> end.other().calls)) {
      return "the unexpectedMessages";
    } else if (said.messagesSent() < sent || said.messagesSent() > sent + calls) {
      return "the messagesSent";
    } else if (said.messagesReceived() < arrived
        || said.messagesReceived() > sum(node, end -> end.other().departed.size()) + calls) {
      return "the messagesReceived";
    }
    long open = sum(node, end -> end.isIn(Endpoint.State.OPEN) ? 1 : 0);
    return said.endpoints() < open ? "the endpoints" : null;
  }

  private static long sum(ScriptNode node, ToLongFunction<End> count) {
    return node.ends.stream().mapToLong(count).sum();
  }

  /** Each pending request has its line. */
  void checkDescription(ScriptNode node) {
    if (node.worker().describePending().lines().count() < node.pending.size()) {
      model.journal.fail(
          Check.LIMITS, node.name(), "describePending() of {} leaves out a request", node);
    }
  }
}
