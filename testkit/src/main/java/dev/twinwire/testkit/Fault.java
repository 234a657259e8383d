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
  /** A node's threads stand still for a while, as in a long garbage collection. */
  PAUSE,
  /**
   * A node's process dies, or its host loses power, and later it boots again. This happens only to
   * nodes that have a {@link Node#boot}, and only while all the others are up.
   */
  KILL;

  boolean covers(Fault kind) {
    return this == ALL || this == kind;
  }
}
