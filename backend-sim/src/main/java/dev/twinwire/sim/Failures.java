package dev.twinwire.sim;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** Keeps what has gone wrong until the simulation's owner can be told. */
final class Failures {
  private static final int MAX_SUPPRESSED = 16;

  private final World world;
  private final SimThread owner;
  private @Nullable SimulationException pending;

  Failures(World world, SimThread owner) {
    this.world = world;
    this.owner = owner;
  }

  void add(SimulationException.Kind kind, String message, @Nullable Throwable cause) {
    String where = "seed " + world.settings.seed() + ", at " + Duration.ofNanos(world.now()) + ": ";
    SimulationException report = new SimulationException(kind, where + message, cause);
    if (pending == null) {
      pending = report;
    } else if (pending.getSuppressed().length < MAX_SUPPRESSED) {
      pending.addSuppressed(report);
    }
  }

  /** Throws what was reported, unless the caller is a thread of some node. Null is a guest. */
  void throwTo(@Nullable SimThread me) {
    SimulationException first = pending;
    if (first != null && (me == null ? owner.state == SimThread.State.ENDED : me.process == null)) {
      pending = null;
      first.fillInStackTrace();
      throw first;
    }
  }

  @Nullable SimulationException pending() {
    return pending;
  }
}
