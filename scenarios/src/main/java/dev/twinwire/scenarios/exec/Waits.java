package dev.twinwire.scenarios.exec;

import dev.twinwire.scenarios.exec.Request.Stage;
import dev.twinwire.scenarios.script.Verb;

/** The rules for when a request may stay pending: only while the script has to move first. */
final class Waits {
  private Waits() {}

  /** Returns whether a request waits for a receive, a message or an answer that is not there. */
  static boolean forScript(Request request) {
    if (request.cancelled) {
      return false;
    }
    return switch (request.verb) {
      case RECEIVE, DISCARD, CLAIM ->
          request.partner == null
              && (request.end == null ? !request.node.deviceRemoved : !request.end.isClosedHere());
      case SEND ->
          request.stage == Stage.WAITING
              || request.stage == Stage.CLAIMED
              || (request.stage == Stage.QUEUED && isHeldBack(request));
      case CALL ->
          request.served == null
              ? isHeldBack(request) || new Room(request).mayKeepWaiting(request)
              : !request.served.answered;
      case FLUSH -> hasEarlierTransfer(request);
      case CLOSE -> holdsUpClose(request.end());
      default -> false;
    };
  }

  /**
   * Returns whether a graceful close has to wait for a send or a call that waits for the script.
   */
  static boolean holdsUpClose(End end) {
    return end.pending.stream()
        .anyMatch(own -> (own.verb == Verb.SEND || own.verb == Verb.CALL) && forScript(own));
  }

  /** Returns whether the messages and calls that wait at the peer leave it no credit. */
  private static boolean isHeldBack(Request request) {
    End peer = request.end().other();
    if (peer.endpoint == null) {
      return false;
    }
    long most = peer.node.settings.maxUnexpectedMessages();
    long calls =
        peer.unservedCalls.stream()
            .takeWhile(call -> call.serial < request.serial)
            .limit(most)
            .count();
    return new Budget(peer.node).mayStop(peer, peer.held + calls);
  }

  /** Returns whether the bytes of an earlier send or call have yet to be taken. */
  private static boolean hasEarlierTransfer(Request flush) {
    return flush.end().pending.stream()
        .takeWhile(earlier -> earlier.serial < flush.serial)
        .anyMatch(earlier ->
            earlier.verb == Verb.SEND || (earlier.verb == Verb.CALL && earlier.served == null));
  }
}
