package dev.twinwire.scenarios.fuzz;

import dev.twinwire.Settings;
import dev.twinwire.scenarios.harness.Dice;
import dev.twinwire.scenarios.script.Header;

/** Picks lengths that cluster where one protocol, packet, chunk or region gives way to the next. */
final class Sizes {
  private static final long LARGEST = 40_000;

  /** Past a default chunk, and the largest class of the pool. */
  private static final long LARGEST_WITH_DEFAULTS = (2 << 20) + 100;

  private static final long PAGE_BYTES = 4096;
  private static final long INLINE_BYTES = 64;
  private static final long MOST_HEADER_BYTES = 64;

  /** What lies on each side of a request's own memory, in the same buffer. */
  private static final long GUARD_BYTES = 16;

  /** Longer transfers through small packets take time, and cross no further boundary. */
  private static final long MOST_PACKETS = 24;

  private final Dice dice;
  private final Settings settings;
  private final long largest;

  Sizes(Dice dice, Header header) {
    this.dice = dice;
    this.settings = header.settingsOf(dice.of(header.nodes())).build();
    if (settings.packetBytes() == Settings.defaults().packetBytes()) {
      this.largest = LARGEST_WITH_DEFAULTS;
    } else {
      this.largest =
          dice.oneIn(6) ? LARGEST : Math.min(LARGEST / 4, MOST_PACKETS * settings.packetBytes());
    }
  }

  long largest() {
    return largest;
  }

  long largestEager() {
    return Math.min(largest, settings.eagerBytes());
  }

  long next() {
    long size =
        switch (dice.below(12)) {
          case 0 -> dice.of(0, 1, 8);
          case 1, 2 -> dice.between(0, INLINE_BYTES * 2);
          case 3 -> settings.packetBytes() - dice.between(0, MOST_HEADER_BYTES);
          case 4 -> 2L * settings.packetBytes() - dice.between(0, 2 * MOST_HEADER_BYTES);
          case 5 -> around(settings.eagerBytes());
          case 6 -> around(settings.chunkBytes() * dice.between(1, 3));
          case 7 -> around(dice.of(settings.endpointUnexpectedBytes(), settings.maxCallBytes()));
          case 8 -> around(dice.of(settings.maxRegionBytes(), PAGE_BYTES * dice.between(1, 8)));
          case 9 -> dice.between(0, largest);
          case 10 ->
              around(Long.highestOneBit(dice.magnitude(largest))) - dice.of(0, 2 * GUARD_BYTES);
          default -> dice.magnitude(largest);
        };
    return size < 0 || size > largest ? dice.between(0, 2L * settings.eagerBytes() + 64) : size;
  }

  /** Returns the length of a body or a reply, often one of which only a few fit in a room. */
  long nextBody() {
    long most = settings.maxCallBytes();
    if (most > largest || dice.oneIn(4)) {
      return next();
    }
    long size =
        dice.oneIn(2) ? around(most / dice.of(1, 1, 2, 4, 8, 16, 16)) : dice.between(0, most);
    return Math.max(0, size);
  }

  /** Returns the capacity of a receive for a message of this length. */
  long capacityFor(long length) {
    return switch (dice.below(10)) {
      case 0 -> Math.max(0, length - 1);
      case 1 -> dice.between(0, length);
      case 2, 3 -> length + dice.between(1, 100);
      default -> length;
    };
  }

  private long around(long boundary) {
    return boundary + dice.between(-1, 1);
  }
}
