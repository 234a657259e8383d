package dev.twinwire.scenarios.drill;

import java.util.function.LongPredicate;

/** Tells whether two threads lose an update under a seed. Its name makes it count as shared. */
public final class CarelessPinBudget implements LongPredicate {
  private int used;

  public CarelessPinBudget() {}

  @Override
  public boolean test(long seed) {
    used = 0;
    try (Rig rig = new Rig(seed)) {
      rig.run(() -> rig.together(() -> used++, () -> used++));
    }
    return used < 2;
  }
}
