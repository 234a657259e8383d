package dev.twinwire.scenarios.exec;

import dev.twinwire.Settings;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** The rules for when a connection may break: what the script must have done to it first. */
final class Breaks {
  /** The stated time after which a closing end leaves without its goodbye. */
  private static final long GOODBYE_NANOS = 1_000_000_000;

  /** How many slow callbacks a handshake or a cancel may have to wait for, at each end. */
  private static final int CALLBACKS_PER_EXCHANGE = 6;

  private final Model model;

  Breaks(Model model) {
    this.model = model;
  }

  /** Returns whether an end may have seen its peer die, abort or fall silent. */
  boolean mayHaveLostPeer(End end) {
    End peer = end.other();
    long goodbye = Math.min(GOODBYE_NANOS, peer.node.settings.closeTimeout().toNanos());
    return mayBeAborted(peer)
        || ((peer.isClosedHere() || end.link.rejected)
            && heldUpNanos(end.link, CALLBACKS_PER_EXCHANGE) >= goodbye)
        || mayHaveBroken(end.link);
  }

  /** Returns whether the script aborted it, or its graceful close may have turned into an abort. */
  boolean mayBeAborted(End end) {
    long now = model.now();
    return end.aborted
        || end.closes.stream().anyMatch(close -> close.isGivenUp(now))
        || (end.isClosedHere() && !end.link.established)
        || mayHaveTimedOutClosing(end);
  }

  boolean mayHaveTimedOutClosing(End end) {
    long timeout = end.node.settings.closeTimeout().toNanos();
    return end.isClosedHere()
        && model.now() - end.closedAtNanos >= timeout
        && (end.closeObstructed
            || model.fabric.simulator() == null
            || end.node.slowCallbacks + end.other().node.slowCallbacks > 0
            || heldUpNanos(end.link, 0) >= timeout
            || mayHaveBroken(end.link));
  }

  boolean isConnectGivenUp(ScriptLink link) {
    return link.connect != null && link.connect.isGivenUp(model.now());
  }

  /** Returns whether a fault, or a time-out that a fault has let run out, may have ended it. */
  boolean mayHaveBroken(ScriptLink link) {
    boolean handshakeFailed =
        !link.established
            && (link.unheard
                || isConnectGivenUp(link)
                || link.caller.isClosedHere()
                || link.callee.isClosedHere());
    link.broken =
        link.broken
            || handshakeFailed
            || isLosingMemory(link.caller)
            || isLosingMemory(link.callee)
            || mayHaveRunOutOfPatience(link.caller)
            || mayHaveRunOutOfPatience(link.callee)
            || claimFault(link, new HashSet<>());
    return link.broken;
  }

  /** A device that does not pin pages, as over TCP, fails work on an arena that has been closed. */
  boolean breaksDevice(Request request) {
    End end = request.involved();
    return request.hasLostMemory() && end != null && end.link.mayUseNic(false);
  }

  private boolean isLosingMemory(End end) {
    return end.node.pending.stream().anyMatch(r -> breaksDevice(r) && end.equals(r.involved()));
  }

  private boolean mayHaveRunOutOfPatience(End end) {
    ScriptLink link = end.link;
    Settings settings = end.node.settings;
    // However many callbacks there are, silence lasts for only one.
    if ((link.mayFallSilent || link.mayUseNic(false) || holdsOthersUp(end))
        && heldUpNanos(link, 1) >= settings.peerTimeout().toNanos()) {
      return true;
    }
    long exchange = heldUpNanos(link, CALLBACKS_PER_EXCHANGE);
    return (!link.established
            && exchange + fallbackNanos(link) >= settings.connectTimeout().toNanos())
        || (exchange >= settings.cancelGrace().toNanos() && awaitsAnswer(end));
  }

  /** Returns the stated time that a silent path may add to a connect. */
  private long fallbackNanos(ScriptLink link) {
    boolean mayFallBack = model.hadFault && link.caller.node.paths.size() > 1;
    return mayFallBack ? link.caller.node.settings.connectTimeout().toNanos() * 3 / 10 : 0;
  }

  /** A peer that stands still in mid-call loses its connection only if others wait for its room. */
  private static boolean holdsOthersUp(End end) {
    return end.link.tookRoom
        && end.node.ends.stream().anyMatch(other -> !other.equals(end) && other.link.tookRoom);
  }

  private boolean awaitsAnswer(End end) {
    long now = model.now();
    return end.link.needsAnswers
        || end.node.pending.stream().anyMatch(r -> end.equals(r.involved()) && r.isGivenUp(now));
  }

  /** Returns for how long a fault, and this many slow callbacks, may have held it up. */
  private static long heldUpNanos(ScriptLink link, int callbacks) {
    return link.hindrance.longestNanos()
        + callbacks
            * (link.caller.node.longestCallbackNanos + link.callee.node.longestCallbackNanos)
        + CauseChecker.SLACK_NANOS;
  }

  /** Blames a connection on a fault at either node, moving earlier blame aside if that helps. */
  private static boolean claimFault(ScriptLink link, Set<ScriptNode> tried) {
    for (ScriptNode node : List.of(link.caller.node, link.callee.node)) {
      if (tried.add(node) && (node.blamedFor.size() < node.blindFaults || makeRoom(node, tried))) {
        node.blamedFor.add(link);
        return true;
      }
    }
    return false;
  }

  private static boolean makeRoom(ScriptNode node, Set<ScriptNode> tried) {
    for (ScriptLink earlier : node.blamedFor) {
      if (claimFault(earlier, tried)) {
        return node.blamedFor.remove(earlier);
      }
    }
    return false;
  }
}
