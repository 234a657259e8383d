package dev.twinwire.sim;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The threads that are ready, and the choice of which goes next. */
final class RunQueue {
  /** A ready thread may be overtaken by events that are due within this time. */
  private static final long OVERTAKE_NANOS = 5_000;

  private final World world;
  private final List<SimThread> ready = new ArrayList<>();

  /** Those whose process is paused. */
  private final List<SimThread> held = new ArrayList<>();

  RunQueue(World world) {
    this.world = world;
  }

  boolean isEmpty() {
    return ready.isEmpty();
  }

  void add(SimThread thread) {
    thread.state = SimThread.State.READY;
    (thread.isPaused() ? held : ready).add(thread);
  }

  /** Sorts the threads anew, since a pause has begun or ended. */
  void onPausesChanged() {
    List<SimThread> all = new ArrayList<>(ready);
    all.addAll(held);
    ready.clear();
    held.clear();
    all.forEach(this::add);
  }

  /** Removes the thread that the dice pick, or returns null if an event goes first. */
  @Nullable SimThread pick() {
    int pick = ready.size() == 1 ? 0 : world.dice.below(ready.size());
    boolean goes =
        ready.get(pick).sleep == SimThread.Sleep.ADVANCE
            || world.nanosToNext() > OVERTAKE_NANOS
            || world.dice.below(2) == 0;
    return goes ? ready.remove(pick) : null;
  }
}
