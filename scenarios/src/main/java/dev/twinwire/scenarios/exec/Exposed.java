package dev.twinwire.scenarios.exec;

import dev.twinwire.Exposure;
import dev.twinwire.RemoteRegion;
import org.jspecify.annotations.Nullable;

/** Memory that a step has exposed. */
final class Exposed {
  enum State {
    OPEN,
    REVOKING,
    REVOKED
  }

  final ScriptNode node;
  final Loan loan;
  final Exposure exposure;
  final RemoteRegion region;

  /** The one end through which it can be reached, if it is bound to one. */
  final @Nullable End door;

  State state = State.OPEN;

  /** What must be done before the descriptor of a bound exposure may be used. */
  @Nullable Request flush;

  Exposed(ScriptNode node, Loan loan, Exposure exposure, @Nullable End door) {
    this.node = node;
    this.loan = loan;
    this.exposure = exposure;
    this.region = RemoteRegion.of(exposure.descriptor());
    this.door = door;
  }
}
