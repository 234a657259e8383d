package dev.twinwire.shm;

import dev.twinwire.spi.internal.SystemHost;
import java.util.Optional;
import java.util.function.LongSupplier;

/** The system host, with a clock that suits turns of some tens of nanoseconds. */
final class ShmHost extends SystemHost {
  @Override
  public Optional<LongSupplier> newCoarseClock() {
    return Optional.of(new KernelClock());
  }
}
