package dev.twinwire.memory;

/** A {@link MemoryServer}'s counters, all from the same instant. Immutable. */
public interface ServerStatistics {
  /** Returns the capacity that it was started with. */
  long capacityBytes();

  /** Returns how much of that is taken by blocks, directories and commits under way. */
  long usedBytes();

  /** Returns the number of spaces. */
  long spaces();

  /** Returns the number of committed blocks. */
  long blocks();

  /** Returns the number of connections, those being drained included. */
  long connections();

  /** Returns the number of keys that clients hold. */
  long keys();

  /** Returns how many commits it has applied. */
  long commits();

  /** Returns the total length of those commits' logs: changed ranges and their headers. */
  long logBytes();

  /** Returns how many half-staged commits it has undone because their connection ended. */
  long abandonedCommits();

  /** Returns how often a client has taken a space from a connection that was still up. */
  long fencings();

  /** Returns how many requests it has answered with an error. */
  long refusals();
}
