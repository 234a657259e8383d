package dev.twinwire.spi;

/** A habit of a device that its user has to allow for. */
public enum Trait {
  /**
   * It answers while its process is paused, as a NIC does. A send that finds no receive is turned
   * away, and crosses the network again.
   */
  ANSWERS_WITHOUT_HOST,
  /** {@link Event.LastReceiveReached} may never come. */
  OMITS_LAST_RECEIVE_EVENT,
  /** The shared receive that a failing queue pair was filling may never complete. */
  LOSES_SHARED_RECEIVES,
  /** A queue pair in the error state may refuse work and receives as {@code INVALID}. */
  REFUSES_POSTS_IN_ERROR
}
