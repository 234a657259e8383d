package dev.twinwire.spi.internal;

/** A native wait that can take in other file descriptors. */
public interface Watcher {
  /** Returns whether a descriptor is open and readable now. It changes nothing. */
  boolean isReadable(int descriptor);

  /** Ends every wait from now on while this descriptor is readable. */
  void watch(int descriptor);
}
