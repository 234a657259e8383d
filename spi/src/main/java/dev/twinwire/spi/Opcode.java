package dev.twinwire.spi;

/** The kind of a work request. */
public enum Opcode {
  /** Fills a receive at the peer. */
  SEND,
  /** Writes the peer's memory; with an immediate it also uses up a receive. */
  WRITE,
  /** Reads the peer's memory. */
  READ,
  /** Swaps 8 aligned bytes of the peer if they match, and fetches the old value. */
  COMPARE_AND_SWAP,
  /** Adds to 8 aligned bytes of the peer, and fetches the old value. */
  FETCH_AND_ADD,
  /** Opens a {@link Window}. */
  BIND,
  /** Asks whether the peer's queue pair is alive, unseen by it: a write of no bytes. */
  PROBE,
  /** Takes one incoming send. */
  RECEIVE
}
