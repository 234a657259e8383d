package dev.twinwire.testkit;

/**
 * What {@link ClusterTest#faults} may ask for, and a node may be {@linkplain Node#spare spared}.
 */
public enum Fault {
  /** Every kind, those of later releases included. */
  ALL,
  /** One end of a connection fails. The other end finds out as it would on a real network. */
  BROKEN_CONNECTION,
  /** All packets are lost for a while, between two nodes or between one and all others. */
  PARTITION,
  /**
   * A node's threads stand still for a while, as in a long garbage collection. Its NIC keeps
   * working.
   */
  PAUSE,
  /**
   * A node's process dies, or its host loses power, and later it boots again. This happens only to
   * nodes that have a {@link Node#boot}, and only while all the others are up.
   *
   * <p>A node counts as down until its boot has returned, and may be killed again while it boots. A
   * kill strikes only while the node's threads wait. So it never falls between two writes to the
   * {@link Node#disk} that have no wait between them.
   */
  KILL;

  boolean covers(Fault kind) {
    return this == ALL || this == kind;
  }
}
