package dev.twinwire.sim;

/** What {@link Simulation.Builder} collected. */
record Settings(
    long seed,
    Profile profile,
    boolean manual,
    boolean singleThreaded,
    boolean realGarbageCollection,
    int traceLimit,
    long clockOrigin,
    long quietNanos,
    long patienceNanos) {}
