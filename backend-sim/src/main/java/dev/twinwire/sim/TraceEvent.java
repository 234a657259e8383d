package dev.twinwire.sim;

import java.util.Locale;

/**
 * One thing that happened. Two runs of the same program with the same seed give equal events.
 *
 * @param index its place in the run, from 0
 * @param nanos the virtual time since the start
 * @param node the {@link SimNode#index}, or {@link #NO_NODE}
 * @param kind what happened, which gives the next three their meaning; those unused are 0
 * @param subject what it happened to
 * @param id a further number
 * @param bytes a length
 * @param text a few words, such as an opcode or a status
 */
public record TraceEvent(
    long index, long nanos, int node, Kind kind, long subject, long id, long bytes, String text) {
  /** The node of an event that belongs to none. */
  public static final int NO_NODE = -1;

  /** What can happen. Later releases may add kinds. */
  public enum Kind {
    /** Work was posted: queue pair (0 for a shared receive queue), work id, length, opcode. */
    POST,
    /** The device read memory: the region's local key, virtual address, length. */
    DMA_READ,
    /** The device wrote memory: the region's local key, virtual address, length. */
    DMA_WRITE,
    /** The peer's answer arrived: queue pair, work id, and a status or {@code RNR}. */
    ACK,
    /** A completion entered its queue: queue pair, work id, length, status. */
    COMPLETION,
    /** A queue pair was created, entered the error state or was closed: its number. */
    QUEUE_PAIR,
    /** A connection call was made or an event became ready: queue pair, or 0. */
    CONNECTION,
    /** A fault was injected or ended. */
    FAULT,
    /**
     * Memory was mapped, or allocated from a scripted arena: virtual address, generation, length.
     */
    MAP,
    /** That memory was given back: the same numbers. */
    UNMAP,
    /** A region was registered: local key, virtual address, length. */
    REGISTER,
    /** A region was closed: the same numbers. */
    DEREGISTER,
    /** A simulated thread started, took the turn or ended: its number. */
    THREAD,
    /** A {@link Violation}, with its message. */
    VIOLATION,
    /** A call of {@link Simulation#note}. */
    NOTE
  }

  /** Returns one line, fit for a log or for comparing two runs. */
  @Override
  public String toString() {
    return String.format(
        Locale.ROOT,
        "#%d %d.%09d s node %d %s %s subject=%d id=0x%x bytes=%d",
        index,
        nanos / 1_000_000_000,
        nanos % 1_000_000_000,
        node,
        kind,
        text,
        subject,
        id,
        bytes);
  }
}
