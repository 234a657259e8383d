package dev.twinwire.scenarios.pipe;

import java.util.SplittableRandom;

/**
 * Decides how many bytes each read, or each write, of one stream moves. Every call that it lets
 * through pays for a few cuts, so a run's cost grows with its messages and not with their bytes.
 */
final class Cutter {
  private static final int[] RARITIES = {1, 1, 2, 2, 4, 16, Integer.MAX_VALUE};
  private static final int MOST_CUTS_IN_A_ROW = 48;
  private static final int CUTS_PER_WHOLE_CALL = 2;
  private static final int LONGEST_HEADER_BYTES = 48;

  private final SplittableRandom random;
  private final Framing framing = new Framing();
  private final int rarity;
  private int cutsLeft;

  Cutter(SplittableRandom random) {
    this.random = random;
    this.rarity = RARITIES[random.nextInt(RARITIES.length)];
    this.cutsLeft = random.nextInt(MOST_CUTS_IN_A_ROW);
  }

  /** Returns how many of these bytes the call moves. They count as moved. */
  int take(byte[] bytes, int from, int count, boolean mayCut) {
    if (!mayCut || cutsLeft == 0 || random.nextInt(rarity) != 0) {
      cutsLeft = Math.min(cutsLeft + CUTS_PER_WHOLE_CALL, MOST_CUTS_IN_A_ROW);
      framing.follow(bytes, from, count);
      return count;
    }
    cutsLeft--;
    // Whole parts go first now and then, so that the cut is not always in the first frame.
    int taken = 0;
    for (long part = framing.bytesToEdge(bytes[from]);
        part < count - taken && random.nextBoolean();
        part = framing.bytesToEdge(bytes[from + taken])) {
      framing.follow(bytes, from + taken, (int) part);
      taken += (int) part;
    }
    int rest = count - taken;
    int last = Math.clamp(draw(framing.bytesToEdge(bytes[from + taken]), rest), 0, rest);
    framing.follow(bytes, from + taken, last);
    return taken + last;
  }

  private long draw(long toEdge, int count) {
    return switch (random.nextInt(8)) {
      case 0 -> 0;
      case 1 -> 1;
      case 2 -> toEdge - 1;
      case 3 -> toEdge;
      case 4 -> random.nextInt(LONGEST_HEADER_BYTES);
      case 5 -> count - 1;
      default -> random.nextInt(count);
    };
  }
}
