package dev.twinwire.sim;

import org.jspecify.annotations.Nullable;

/** A permit that ends one sleep, the current or else the next. */
final class Signal {
  boolean raised;
  @Nullable SimThread sleeper;

  boolean consume() {
    boolean was = raised;
    raised = false;
    return was;
  }
}
