package dev.twinwire.sim;

/**
 * Something that happens at a virtual time. Long-lived and reused, so stepping makes no garbage.
 */
abstract class Task {
  static final int UNSCHEDULED = -1;
  static final int HELD = -2;

  long due;
  long order;

  /** The place in the agenda's heap, or else {@link #UNSCHEDULED} or {@link #HELD}. */
  int position = UNSCHEDULED;

  abstract void run();

  /** Returns whether a fault keeps it from running. It is then held until faults change. */
  boolean isBlocked() {
    return false;
  }

  /** Returns whether it may yet end a wait, however far off it is. */
  boolean promisesChange() {
    return false;
  }

  final boolean isPending() {
    return position != UNSCHEDULED;
  }
}
