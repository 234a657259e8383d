package dev.twinwire.spi;

/** What a device may lack. Using one that it lacks throws {@link UnsupportedOperationException}. */
public enum Capability {
  /** Compare-and-swap and fetch-and-add. */
  ATOMICS,
  /** {@link Domain#createSharedReceiveQueue}. */
  SHARED_RECEIVE_QUEUES,
  /** {@link Domain#createWindow}. */
  MEMORY_WINDOWS
}
