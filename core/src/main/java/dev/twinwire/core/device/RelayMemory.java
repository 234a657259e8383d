package dev.twinwire.core.device;

import dev.twinwire.LimitException;
import dev.twinwire.core.pin.DomainRegistrar;
import dev.twinwire.core.pin.Pin;
import dev.twinwire.core.pin.PinBudget;
import dev.twinwire.core.pin.Registrar;
import dev.twinwire.core.stats.Counters;
import dev.twinwire.spi.Access;
import dev.twinwire.spi.Device;
import dev.twinwire.spi.Domain;
import dev.twinwire.spi.Host;
import dev.twinwire.spi.Mapping;
import dev.twinwire.spi.TransportException;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.LinkedHashMap;
import java.util.Objects;
import java.util.Set;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * What an {@link AtomicRelay} has registered, in a protection domain of its own. Each word is
 * registered there again, which gives no peer a key, and also serves memory that is exposed to a
 * single endpoint. One word at a time is <em>lent</em> to the NIC.
 */
public final class RelayMemory {
  private static final int MOST_WORDS = 16;
  private static final Set<Access> FOR_ATOMICS = Set.of(Access.LOCAL_WRITE, Access.REMOTE_ATOMIC);

  private final Host host;
  private final Device device;
  private final Registrar registrar;

  /** By real address, the least recently used first. */
  private final LinkedHashMap<Long, Pin> idle = new LinkedHashMap<>();

  private @Nullable Domain domain;
  private @Nullable Mapping page;
  private @Nullable Pin result;
  private @Nullable Pin lent;
  private boolean keepsLent;

  public RelayMemory(
      Host host, Device device, PinBudget budget, Counters counters, BooleanSupplier reclaimOne) {
    this.host = host;
    this.device = device;
    registrar =
        new DomainRegistrar(
            (memory, access) -> domain().register(memory, access), budget, counters, reclaimOne);
  }

  /** Takes a page for results and the budget for one word, or throws {@link LimitException}. */
  void prepare() {
    try {
      domain = Objects.requireNonNullElseGet(domain, device::createDomain);
      page = Objects.requireNonNullElseGet(page, () -> host.map(Long.BYTES));
    } catch (TransportException e) {
      throw new LimitException("no room for the atomics of other paths: " + e.getMessage());
    }
    if (result == null) {
      result =
          pin(
              page.segment().asSlice(0, Long.BYTES),
              Set.of(Access.LOCAL_WRITE),
              2L * host.pageBytes());
    }
  }

  Domain domain() {
    return Objects.requireNonNull(domain);
  }

  /** Returns where the NIC puts the value that it finds. */
  Pin result() {
    return Objects.requireNonNull(result);
  }

  long found() {
    return Objects.requireNonNull(page).segment().get(ValueLayout.JAVA_LONG, 0);
  }

  /** Returns the registration of a word, or throws {@link LimitException}. */
  Pin lend(MemorySegment word) {
    Pin pin = idle.remove(word.address());
    if (pin == null && idle.size() == MOST_WORDS) {
      registrar.unpin(idle.pollFirstEntry().getValue());
    }
    if (pin == null && !idle.isEmpty()) {
      // An aligned word lies within one page.
      pin = registrar.pin(word, FOR_ATOMICS, host.pageBytes());
    }
    if (pin == null) {
      forget();
      pin = pin(word, FOR_ATOMICS, 0);
    }
    lent = pin;
    keepsLent = true;
    return pin;
  }

  /** Notes that the NIC is done with the word that is lent, if one is. */
  void takeBack() {
    if (lent != null && keepsLent) {
      idle.put(lent.start(), lent);
    } else if (lent != null) {
      registrar.unpin(lent);
    }
    lent = null;
  }

  /** Lets go of the idle words, and of the lent one when that comes back. */
  void forget() {
    idle.values().forEach(registrar::unpin);
    idle.clear();
    keepsLent = false;
  }

  private Pin pin(MemorySegment memory, Set<Access> access, long cost) {
    Pin pin = registrar.pin(memory, access, cost);
    if (pin == null) {
      throw registrar.refusal("an atomic", Long.BYTES);
    }
    return pin;
  }

  void close() {
    forget();
    if (result != null) {
      registrar.unpin(result);
      result = null;
    }
    if (page != null) {
      page.close();
    }
    if (domain != null) {
      domain.close();
    }
  }
}
