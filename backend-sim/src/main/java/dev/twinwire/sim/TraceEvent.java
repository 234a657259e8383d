package dev.twinwire.sim;

/**
 * One thing that happened. Immutable. Two runs of the same program with the same seed give equal
 * events, and {@code toString} gives one line, fit for a log or for comparing two runs.
 */
public interface TraceEvent {
  /** The node of an event that belongs to none. */
  int NO_NODE = -1;

  /** What can happen. Later releases may add kinds. */
  enum Kind {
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

  /** Returns its place in the run, from 0. */
  long index();

  /** Returns the virtual time since the start. */
  long nanos();

  /** Returns the {@link SimNode#index}, or {@link #NO_NODE}. */
  int node();

  /**
   * Returns what happened, which gives the subject, id and bytes their meaning; unused ones are 0.
   */
  Kind kind();

  /** Returns what it happened to: the first number that its kind lists. */
  long subject();

  /** Returns the second number that its kind lists. */
  long id();

  /** Returns a length. */
  long bytes();

  /** Returns a few words, such as an opcode or a status. */
  String text();
}
