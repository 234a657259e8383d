package dev.twinwire.spi;

/** A type 2 memory window, bound at most once: a remote key that works from one queue pair. */
public interface Window extends AutoCloseable {
  /** Returns the key that the window has once it is bound. Addresses are those of its region. */
  int remoteKey();

  /** Revokes the key. Not while the bind is outstanding; before or after the queue pair closes. */
  @Override
  void close();
}
