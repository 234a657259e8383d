package dev.twinwire.core.cache;

import dev.twinwire.core.pin.Pin;
import dev.twinwire.core.util.Chain;
import org.jspecify.annotations.Nullable;

/** An entry of the cache, lent out until {@link RegistrationCache#release}. */
public final class Registration {
  final Pin pin;

  /** Its place among all entries. */
  final Chain.Link<Registration> member = new Chain.Link<>(this);

  /** Its place among the idle entries, or among those that wait to be deregistered. */
  final Chain.Link<Registration> link = new Chain.Link<>(this);

  /** Where lookups find it; null once they must not. */
  @Nullable RangeIndex index;

  int users;

  Registration(Pin pin) {
    this.pin = pin;
  }

  public Pin pin() {
    return pin;
  }
}
