package dev.twinwire.spi;

import java.util.List;
import java.util.ServiceLoader;

/** Makes a backend known to {@link ServiceLoader}. Constructing a provider loads nothing native. */
public interface BackendProvider {
  /** Returns the name by which users choose this backend. */
  String name();

  /** Returns the rank under {@code auto}: the highest that works wins, and 0 is never chosen. */
  int rank();

  /**
   * Returns the rank under {@code best}, where a worker has every backend that works and prefers
   * the highest. The default, 0, leaves it out. Beside TCP and shared memory, a worker takes only
   * the first.
   */
  default int pathRank() {
    return 0;
  }

  /**
   * Creates an instance that shares no state with any other.
   *
   * @throws TransportException {@code UNAVAILABLE}, with advice, if it cannot run on this host
   */
  Backend create();

  /** Examines this host, and says how to fix each thing that is missing. Never throws. */
  default List<Finding> diagnose() {
    return List.of();
  }
}
