package dev.twinwire.scenarios.stream;

import dev.twinwire.Endpoint;
import dev.twinwire.Status;
import dev.twinwire.scenarios.harness.Check;
import dev.twinwire.scenarios.harness.Node;
import org.jspecify.annotations.Nullable;

/** One end of a connection in a storm, and what has been done to it. */
final class End {
  /** What both ends share: whether anything accounts for a failure. */
  static final class Fate {
    boolean broken;
  }

  final Node node;
  final Endpoint endpoint;
  final Fate fate;
  final Writer writer;
  final Reader reader;

  /** Null until the connection has been accepted. */
  @Nullable End peer;

  boolean closed;

  End(Node node, Endpoint endpoint, Fate fate, long key, Memories memories) {
    this.node = node;
    this.endpoint = endpoint;
    this.fate = fate;
    writer = new Writer(this, key, memories);
    reader = new Reader(this, memories);
  }

  boolean hasPeerClosed() {
    return peer != null && peer.closed;
  }

  /** Fails unless what has been done to the connection accounts for a status. */
  void requireCause(Status status, String what) {
    boolean hasCause =
        fate.broken
            || (closed && status.equals(Status.CLOSED))
            || (hasPeerClosed() && status.equals(Status.PEER_CLOSED))
            // Of two goodbyes that cross, one may be lost.
            || (hasPeerClosed() && closed && status.equals(Status.PEER_FAILED));
    Check.that(hasCause, what + " on " + endpoint + " has a cause for ending as " + status);
  }
}
