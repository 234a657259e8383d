package dev.twinwire.core.pin;

import dev.twinwire.LimitException;
import dev.twinwire.spi.Access;
import java.lang.foreign.MemorySegment;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Registers and deregisters, so that the pool and the cache can be tested without a device. */
public interface Registrar {
  /** Registers native memory at this cost to the budget; null if it is refused. */
  @Nullable Pin pin(MemorySegment memory, Set<Access> access, long cost);

  void unpin(Pin pin);

  /** Returns an error for the latest refusal, with the limit, the need and the fix. */
  LimitException refusal(String what, long bytes);
}
