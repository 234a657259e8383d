package dev.twinwire.spi;

/** A right on a region. The device may always read it locally. */
public enum Access {
  /** Receives, reads and atomics may land in it. */
  LOCAL_WRITE,
  /** Peers may read it. */
  REMOTE_READ,
  /** Peers may write it. Needs {@link #LOCAL_WRITE}. */
  REMOTE_WRITE,
  /** Peers may run atomics on it. Needs {@link #LOCAL_WRITE}. */
  REMOTE_ATOMIC,
  /** Windows may be bound to it. */
  BIND_WINDOW
}
