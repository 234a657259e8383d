package dev.twinwire.spi;

/** Why a thread sleeps. A simulator asks only while the thread is asleep, to report a hang. */
public interface Waiter {
  /** Says what is being waited for. */
  String describe();

  /**
   * Returns whether the mere passing of time will end something that is waited for. Keepalives and
   * housekeeping do not count.
   */
  default boolean hasDeadline() {
    return true;
  }
}
