package dev.twinwire.core.pin;

import dev.twinwire.LimitException;
import dev.twinwire.core.inspect.Probe;
import dev.twinwire.core.stats.Counter;
import dev.twinwire.core.stats.Counters;
import dev.twinwire.core.stats.Flight;
import dev.twinwire.spi.Access;
import dev.twinwire.spi.Region;
import dev.twinwire.spi.TransportException;
import java.lang.foreign.MemorySegment;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** Registers in one protection domain. When it runs short, it has idle registrations given up. */
public final class DomainRegistrar implements Registrar {
  private final BiFunction<MemorySegment, Set<Access>, Region> domain;
  private final PinBudget budget;
  private final Counters counters;
  private final BooleanSupplier reclaimOne;
  private String refusal = "";
  private boolean unpinnable;

  /** The reclaimer gives up one idle registration, or returns false. */
  public DomainRegistrar(
      BiFunction<MemorySegment, Set<Access>, Region> domain,
      PinBudget budget,
      Counters counters,
      BooleanSupplier reclaimOne) {
    this.domain = domain;
    this.budget = budget;
    this.counters = counters;
    this.reclaimOne = reclaimOne;
  }

  @Override
  public @Nullable Pin pin(MemorySegment memory, Set<Access> access, long cost) {
    unpinnable = false;
    do {
      refusal = "the pin limit is reached";
      if (budget.tryTake(cost)) {
        try {
          return register(memory, access, cost);
        } catch (TransportException e) {
          refusal = "the device refused (" + e.getMessage() + ")";
          unpinnable = e.reason() != TransportException.Reason.NO_RESOURCES;
          if (unpinnable) {
            break;
          }
        }
      }
    } while (cost <= budget.limit() && makeRoom());
    Flight.registration(memory.byteSize(), "refused");
    return null;
  }

  private Pin register(MemorySegment memory, Set<Access> access, long cost) {
    Pin pin;
    try {
      pin = new Pin(domain.apply(memory, access), memory, cost);
    } catch (RuntimeException e) {
      budget.giveBack(cost);
      throw e;
    }
    counters.add(Counter.PINNED_BYTES, cost);
    counters.add(Counter.REGIONS, 1);
    Flight.registration(memory.byteSize(), "registered");
    return pin;
  }

  private boolean makeRoom() {
    if (reclaimOne.getAsBoolean()) {
      counters.hit(Probe.EVICTION_AT_PIN_LIMIT);
      return true;
    }
    budget.noteShortage();
    return false;
  }

  @Override
  public void unpin(Pin pin) {
    pin.region().close();
    budget.giveBack(pin.cost());
    counters.add(Counter.PINNED_BYTES, -pin.cost());
    counters.add(Counter.REGIONS, -1);
    Flight.registration(pin.end() - pin.start(), "deregistered");
  }

  /** Returns whether the latest refusal was about the memory itself, and not about a limit. */
  public boolean foundUnpinnable() {
    return unpinnable;
  }

  @Override
  public LimitException refusal(String what, long bytes) {
    if (unpinnable) {
      return new LimitException(
          "cannot pin %d bytes for %s: %s. No limit is at fault: the memory must be mapped, and a mapped file on disk can be given no right but to read it"
              .formatted(bytes, what, refusal));
    }
    return new LimitException(
        "cannot pin "
            + bytes
            + " bytes for "
            + what
            + ": "
            + refusal
            + ", with "
            + budget.used()
            + " of "
            + budget.limit()
            + " bytes in use; free buffers, or raise ulimit -l and Settings.pinLimitBytes");
  }
}
