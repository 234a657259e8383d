package dev.twinwire.scenarios.exec;

import dev.twinwire.Endpoint;
import dev.twinwire.scenarios.harness.Node;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** One node's end of a {@link ScriptLink}. */
final class End {
  static final long NEVER = Long.MAX_VALUE;

  final ScriptLink link;
  final ScriptNode node;

  /** The pending requests that were started on its endpoint, oldest first. */
  final Set<Request> pending = new LinkedHashSet<>();

  /** Its sends in the order started, and those of them that have left, in that order. */
  final List<Request> sends = new ArrayList<>();

  final List<Request> departed = new ArrayList<>();

  /** Null at the callee until it has accepted. */
  @Nullable Endpoint endpoint;

  int arrivals;

  /** The lengths of its writes, and of its receives and reads, that are done. */
  long bytesSent;

  long bytesReceived;

  /** How many calls it has started. */
  int calls;

  /** The serial that the library gave the first of them. */
  long firstSerial;

  /** How many of the peer's messages wait or are claimed here. */
  int held;

  /** The peer's calls that a handler has here and has not answered, oldest first. */
  final List<Served> openCalls = new ArrayList<>(0);

  /** The peer's calls that have not reached a handler and still may, oldest first. */
  final Set<Request> unservedCalls = new LinkedHashSet<>();

  /** What the library may have queued on it by itself: bindings, refusals and errors. */
  long ownWork;

  /** How many of the peer's calls have had a handler here that takes time. */
  long slowHandlers;

  /** The latest of the peer's small calls that has reached its handler. */
  @Nullable Request lastSmallCall;

  final List<Request> closes = new ArrayList<>(0);

  /** When it was first closed here, gracefully or not. */
  long closedAtNanos = NEVER;

  /** The script has aborted it. */
  boolean aborted;

  /** A graceful close of it has had to wait for something that only the script can do. */
  boolean closeObstructed;

  /** A close of it has ended, so that it no longer counts against the limit. */
  boolean released;

  boolean failureReported;

  /** When the peer was first seen to be gone, on the node's unhindered clock. */
  long orphanedAtNanos = NEVER;

  End(ScriptLink link, ScriptNode node) {
    this.link = link;
    this.node = node;
    node.ends.add(this);
    node.handshaking.add(this);
  }

  End other() {
    return equals(link.caller) ? link.callee : link.caller;
  }

  Endpoint endpoint() {
    if (endpoint == null) {
      throw new Inapplicable("the connection has not been accepted yet");
    }
    return endpoint;
  }

  void closeHere(long nowNanos) {
    if (!isClosedHere()) {
      closedAtNanos = nowNanos;
      node.closing.add(this);
    }
  }

  boolean isClosedHere() {
    return closedAtNanos != NEVER;
  }

  boolean isOpen() {
    return node.isWorking() && !isClosedHere() && isIn(Endpoint.State.OPEN);
  }

  /** Returns whether the connection is over at this end, as far as the peer could ever tell. */
  boolean isGone() {
    boolean alive = node.isRunning() || node.state() == Node.State.CLOSING;
    return !alive || node.deviceRemoved || isIn(Endpoint.State.CLOSED);
  }

  boolean isIn(Endpoint.State state) {
    return endpoint != null && endpoint.state() == state;
  }

  @Override
  public String toString() {
    return node + "'s end of its connection with " + other().node;
  }
}
