package dev.twinwire.scenarios.exec;

import dev.twinwire.Endpoint;
import dev.twinwire.EndpointStatistics;
import dev.twinwire.Result;
import dev.twinwire.Statistics;
import dev.twinwire.scenarios.script.Verb;
import java.util.List;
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
  public void ended(Request request, Result result) {
    End end = request.node.byEndpoint.get(result.endpoint());
    if (!result.isDone()) {
      request.node.failures.merge(result.status(), 1L, Long::sum);
    } else if (end != null && request.verb == Verb.WRITE) {
      end.bytesSent += result.length();
    } else if (end != null
        && List.of(Verb.RECEIVE, Verb.RECEIVE_CLAIM, Verb.READ).contains(request.verb)) {
      end.bytesReceived += result.length();
    }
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
    String ofTraffic = firstWrongOfTraffic(node, said);
    if (ofTraffic != null) {
      return ofTraffic;
    }
    long open = sum(node, end -> end.isIn(Endpoint.State.OPEN) ? 1 : 0);
    return said.endpoints() < open ? "the endpoints" : null;
  }

  private static @Nullable String firstWrongOfTraffic(ScriptNode node, Statistics said) {
    if (!said.failuresByStatus().equals(node.failures)) {
      return "the failures";
    } else if (said.pendingCalls()
        != node.pending.stream().filter(each -> each.verb == Verb.CALL).count()) {
      return "the pendingCalls";
    } else if (said.openCalls()
        < sum(
            node,
            end ->
                end.isOpen()
                    ? end.openCalls.stream().filter(call -> !call.isCancelled()).count()
                    : 0)) {
      return "the openCalls";
    } else if (said.pendingReceives()
        < node.pending.stream().filter(each -> each.verb == Verb.RECEIVE).count()) {
      return "the pendingReceives";
    } else if (node.pending.isEmpty()
        && said.liveRequests() == 0
        && said.queuedSends() + said.pendingReceives() > 0) {
      return "the depths of the queues";
    }
    long sent = 0;
    long received = 0;
    for (End end : node.byEndpoint.values()) {
      EndpointStatistics own = end.endpoint().statistics();
      sent += own.bytesSent();
      received += own.bytesReceived();
      if (own.bytesSent() < end.bytesSent
          || own.bytesReceived() < end.bytesReceived
          || own.messagesSent() < end.departed.size()
          || own.unexpectedMessages() < end.held) {
        return "an endpoint's statistics";
      }
    }
    return said.bytesSent() != sent || said.bytesReceived() != received ? "the bytes" : null;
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
