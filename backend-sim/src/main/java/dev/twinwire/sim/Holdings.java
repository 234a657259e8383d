package dev.twinwire.sim;

/** The counts behind {@link Resources}, hidden so that more can be added. */
record Holdings(
    int devices,
    int domains,
    int completionQueues,
    int queuePairs,
    int sharedReceiveQueues,
    int regions,
    int windows,
    int acceptors,
    int mappings,
    long pinnedBytes)
    implements Resources {}
