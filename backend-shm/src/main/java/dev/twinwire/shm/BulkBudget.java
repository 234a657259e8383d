package dev.twinwire.shm;

import java.util.LinkedHashSet;
import java.util.Set;
import java.util.function.LongSupplier;

/**
 * Limits how many of a device's rings have the pages of their bulk area. The others send through
 * their slots alone, which is slower but needs nothing more.
 */
final class BulkBudget {
  /** That is 64 MiB. */
  static final int AREAS = 256;

  /** How often idle areas are looked for while there is none to give. */
  static final long SWEEP_NANOS = 100_000_000;

  /** A ring that has an area. */
  interface Holder {
    /** Frees the area if it is empty and unused since the last call; returns whether it did. */
    boolean releaseIfIdle();
  }

  private final int areas;
  private final LongSupplier clock;
  private final Set<Holder> holders = new LinkedHashSet<>();
  private long nextSweepNanos;

  /** The kernel had no pages, and is not asked again before the next sweep. */
  private boolean shortage;

  BulkBudget(int areas, LongSupplier clock) {
    this.areas = areas;
    this.clock = clock;
    this.nextSweepNanos = clock.getAsLong();
  }

  /** Returns whether the holder may reserve its area. */
  boolean take(Holder holder) {
    if (isSpent() && clock.getAsLong() - nextSweepNanos >= 0) {
      nextSweepNanos = clock.getAsLong() + SWEEP_NANOS;
      shortage = false;
      holders.removeIf(Holder::releaseIfIdle);
    }
    return !isSpent() && holders.add(holder);
  }

  void giveBack(Holder holder) {
    holders.remove(holder);
  }

  /** Takes back an area whose pages could not be had. */
  void onShortage(Holder holder) {
    giveBack(holder);
    shortage = true;
  }

  private boolean isSpent() {
    return shortage || holders.size() == areas;
  }
}
