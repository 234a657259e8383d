package dev.twinwire.sim;

import dev.twinwire.sim.SimThread.Sleep;
import dev.twinwire.sim.SimThread.State;
import dev.twinwire.spi.Host;
import java.util.ArrayList;
import java.util.List;

/**
 * The threads in {@code join} on a plain future. They never block for real, so they keep to their
 * turns and can be killed. The simulator cannot see their futures, so each looks at its own a few
 * virtual microseconds after any other code has run.
 */
final class Joins {
  private static final int LOOK_NANOS = 8_000;
  private static final long FIRST_STUCK_LOOK_NANOS = 1_000_000;

  private final World world;
  private final Guests guests;
  private final List<SimThread> joiners = new ArrayList<>();

  /** How often they have looked since the simulation got stuck. */
  private int stuckLooks;

  Joins(World world, Guests guests) {
    this.world = world;
    this.guests = guests;
  }

  /** Returns when the caller should look at its future again. Called without the monitor. */
  void await(SimThread me, boolean again) {
    synchronized (world) {
      world.enter();
      if (again && !joiners.contains(me)) {
        stir();
        joiners.add(me);
      }
    }
    if (again) {
      try {
        world.scheduler.sleep(Sleep.JOIN, Host.UNLIMITED, new FutureWaiter(me.thread), null);
      } catch (RuntimeException | Error ended) {
        synchronized (world) {
          joiners.remove(me);
        }
        throw ended;
      }
    } else {
      guests.awaitCommonPool();
    }
  }

  /** Notes that the caller's future has completed. Called without the monitor. */
  void onReturn(SimThread me) {
    synchronized (world) {
      if (joiners.remove(me) && stuckLooks > 0) {
        stuckLooks = 0;
        world.observers.onForeignThread(
            () -> "a thread that the simulator does not own completed the future of " + me);
      }
    }
  }

  /** Notes that code has run which may have completed a future. */
  void stir() {
    stuckLooks = 0;
    for (int i = 0; i < joiners.size(); i++) {
      SimThread joiner = joiners.get(i);
      if (joiner.state == State.ASLEEP && !joiner.isPending()) {
        world.schedule(joiner, 1 + world.dice.below(LOOK_NANOS));
      }
    }
  }

  /**
   * Returns for how much real time a stuck simulation should wait before {@link #lookWhileStuck},
   * or -1 once a thread outside it has had the whole patience to complete a future.
   */
  long nanosToStuckLook() {
    long nanos = FIRST_STUCK_LOOK_NANOS << stuckLooks;
    return joiners.isEmpty() || nanos > world.settings.patienceNanos() / 2 ? -1 : nanos;
  }

  void lookWhileStuck() {
    stuckLooks++;
    joiners.forEach(world.scheduler::wake);
  }
}
