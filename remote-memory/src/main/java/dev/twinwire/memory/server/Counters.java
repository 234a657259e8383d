package dev.twinwire.memory.server;

/** What the server's thread counts. Other threads see only {@link Snapshot}s. */
final class Counters {
  long blocks;
  long keys;
  long commits;
  long logBytes;
  long abandonedCommits;
  long fencings;
  long refusals;
}
