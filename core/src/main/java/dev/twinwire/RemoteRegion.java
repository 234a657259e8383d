package dev.twinwire;

import dev.twinwire.core.onesided.Descriptor;
import java.util.Set;

/**
 * A peer's exposed memory. Immutable. Using it with another peer, or after that one has restarted,
 * ends as {@link Status#REFUSED} and leaves the connection usable.
 */
public interface RemoteRegion {
  /**
   * Parses an {@link Exposure#descriptor}.
   *
   * @throws IllegalArgumentException if the bytes are not one
   */
  static RemoteRegion of(byte[] descriptor) {
    return Descriptor.parse(descriptor);
  }

  /** Returns the length in bytes. */
  long length();

  /** Returns what may be done to it. */
  Set<Right> rights();
}
