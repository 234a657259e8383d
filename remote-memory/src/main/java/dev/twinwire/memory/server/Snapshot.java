package dev.twinwire.memory.server;

import dev.twinwire.memory.ServerStatistics;

/** The server's counters at one instant. */
record Snapshot(
    long capacityBytes,
    long usedBytes,
    long spaces,
    long blocks,
    long connections,
    long keys,
    long commits,
    long logBytes,
    long abandonedCommits,
    long fencings,
    long refusals)
    implements ServerStatistics {}
