package dev.twinwire.memory.wire;

/** A line of a space's directory. */
public record Entry(String tag, long size, Location location) {}
