package dev.twinwire.core.cache;

import dev.twinwire.spi.Access;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;

/** What the device will do with memory, from the weakest rights to the strongest. */
public enum Use {
  /** Read it for a send or write. */
  SOURCE,
  /** Fill it by a read. */
  READ_TARGET,
  /** Let a peer write it. */
  WRITE_TARGET;

  static final List<Use> WEAKEST_FIRST = List.of(values());

  public Set<Access> access() {
    return switch (this) {
      case SOURCE -> EnumSet.noneOf(Access.class);
      case READ_TARGET -> EnumSet.of(Access.LOCAL_WRITE);
      case WRITE_TARGET -> EnumSet.of(Access.LOCAL_WRITE, Access.REMOTE_WRITE);
    };
  }
}
