package dev.twinwire.spi;

/** Registered memory. */
public interface Region extends AutoCloseable {
  /**
   * Returns the address by which work requests, local and remote, name the first byte. It has the
   * same alignment to 8 bytes as the memory, but need not be its real address.
   */
  long address();

  /** Returns the length in bytes. */
  long length();

  /** Returns the key for scatter lists. */
  int localKey();

  /** Returns the key for peers. */
  int remoteKey();

  /**
   * Says that no work will touch the region until {@link #resume}. From now on it must not keep its
   * memory reachable, so that an automatic arena can be collected.
   */
  default void suspend() {}

  /** Ends a {@link #suspend}. Returns false if the region can only be closed now. */
  default boolean resume() {
    return true;
  }

  /**
   * Deregisters. Once this returns the device no longer touches the memory, and work that still
   * uses a key fails its connection. The device may give the same keys to a later region, even the
   * next.
   *
   * @throws TransportException {@code BUSY} if a window is bound to it
   */
  @Override
  void close();
}
