package dev.twinwire.scenarios.exec;

import dev.twinwire.Endpoint;
import dev.twinwire.Result;
import dev.twinwire.scenarios.script.Verb;
import java.util.List;

/** A connection takes the best path that both ends have, and both ends tell the same of it. */
final class PathChecker implements Checker {
  private final Model model;

  PathChecker(Model model) {
    this.model = model;
  }

  @Override
  public void ended(Request request, Result result) {
    if (request.verb != Verb.CONNECT
        || !result.isDone()
        || request.end().other().endpoint == null) {
      return;
    }
    ScriptLink link = request.end().link;
    ScriptNode node = link.caller.node;
    Endpoint near = link.caller.endpoint();
    Endpoint far = link.callee.endpoint();
    List<String> common = link.commonPaths();
    if (!near.path().equals(far.path()) || !common.contains(near.path())) {
      fail(node, "the ends of {} do not tell of one path that both have", request);
    } else if (!near.localAddress().equals(far.remoteAddress())
        || !far.localAddress().equals(near.remoteAddress())) {
      fail(node, "the ends of {} do not agree on their addresses", request);
    } else if (!near.path().equals(common.getFirst())
        && !request.hadDeadline
        && !mayHaveMissedTheBest(link)) {
      fail(node, "{} passed over a better path for no reason", request);
    }
    node.fallbacks += near.path().equals(node.paths.getFirst()) ? 0 : 1;
    long counted = node.worker().statistics().fallbacks();
    if (counted < node.fallbacks || counted > (node.paths.size() == 1 ? 0 : node.ends.size())) {
      fail(node, "with {}, the count of fallbacks is wrong", request);
    }
  }

  private boolean mayHaveMissedTheBest(ScriptLink link) {
    return model.hadFault
        || link.unheard
        || link.crowded
        || link.caller.node.isShortOfPins()
        || link.callee.node.isShortOfPins()
        || link.hindrance.longestNanos() > 0
        || link.caller.node.slowCallbacks + link.callee.node.slowCallbacks > 0;
  }

  private void fail(ScriptNode node, String template, Request request) {
    model.journal.fail(Check.UNJUSTIFIED, node.name(), template, request);
  }
}
