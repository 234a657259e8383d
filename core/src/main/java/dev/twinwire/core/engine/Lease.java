package dev.twinwire.core.engine;

import dev.twinwire.core.cache.Registration;
import dev.twinwire.core.pin.Pin;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/** How the device reaches a payload: the registration on loan, and the latest run mapped. */
final class Lease {
  /** The registration, which is the cache's if there is an entry and otherwise this lease's own. */
  @Nullable Pin pin;

  @Nullable Registration entry;

  /** Keeps the memory reachable, and tells whether its arena is still open. */
  MemorySegment memory = MemorySegment.NULL;

  /** The payload position up to which the registration is meant to be used. */
  long end;

  /** Set once a registration was refused; the rest is then copied, without asking again. */
  boolean refused;

  /** Set if an earlier registration's arena was found closed when it was returned. */
  boolean lost;

  long address;
  int localKey;
  int remoteKey;

  /** Returns whether all the memory that the device has touched stayed mapped meanwhile. */
  boolean isIntact() {
    return !lost && memory.scope().isAlive();
  }
}
