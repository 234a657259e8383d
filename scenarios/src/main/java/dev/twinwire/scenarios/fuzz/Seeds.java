package dev.twinwire.scenarios.fuzz;

import dev.twinwire.scenarios.exec.Target;
import dev.twinwire.scenarios.script.Script;

/** Gives each seed its kind of script. The kinds take turns, so that a short campaign has them all. */
public final class Seeds {
  /** One seed in this many is a large one, which takes as long as hundreds of others. */
  private static final int LARGE_EVERY = 300;

  private static final int CYCLE = 20;

  private Seeds() {}

  public static Script script(long seed, Target target) {
    if (!target.isSimulated()) {
      return Generator.generate(seed, target);
    }
    if (Math.floorMod(seed, LARGE_EVERY) == LARGE_EVERY - 1) {
      Bulk.Kind[] kinds = Bulk.Kind.values();
      return Bulk.large(seed, target, kinds[Math.floorMod(seed / LARGE_EVERY, kinds.length)]);
    }
    Target overTcp = target.device() == null ? Target.piped() : target;
    boolean everyOther = Math.floorMod(seed, 2 * CYCLE) < CYCLE;
    return switch (Math.floorMod(seed, CYCLE)) {
      case 3, 13 -> Generator.generate(seed, overTcp);
      case 7 -> Loads.generate(seed, target);
      case 17 -> Loads.generate(seed, everyOther ? overTcp : target);
      case 19 -> everyOther ? Bulk.medium(seed, target) : Generator.generate(seed, overTcp);
      default -> Generator.generate(seed, target);
    };
  }
}
