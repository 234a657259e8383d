package dev.twinwire.scenarios.fuzz;

import dev.twinwire.core.settings.Setting;
import dev.twinwire.scenarios.harness.Dice;
import dev.twinwire.scenarios.script.Header;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Picks a cluster and its settings, mostly so small that a few steps meet every limit. */
final class Configurations {
  private static final long KIB = 1024;
  private static final long MILLISECOND = 1_000_000;
  private static final List<String> NAMES = List.of("a", "b", "c", "d", "e");

  private static final List<Header.Profile> FIRST_DEVICES =
      devices(each -> each.compareTo(Header.Profile.TINY) <= 0);
  private static final List<Header.Profile> LARGE_PAGES = devices(Header.Profile::hasLargePages);
  private static final List<Header.Profile> NICS =
      devices(each ->
          !FIRST_DEVICES.contains(each) && !each.hasLargePages() && each != Header.Profile.TCP);

  private static final Set<Setting> NO_SIZES =
      Set.of(
          Setting.KEEPALIVE_INTERVAL,
          Setting.PEER_TIMEOUT,
          Setting.CONNECT_TIMEOUT,
          Setting.CANCEL_GRACE,
          Setting.CLOSE_TIMEOUT,
          Setting.COALESCING,
          Setting.ZERO_COPY_RECEIVES,
          Setting.CACHE_RAW_MEMORY,
          Setting.ISOLATION);

  private final Dice dice;
  private final List<String> nodes;
  private final List<Header.Assignment> settings = new ArrayList<>();

  private Configurations(Dice dice) {
    this.dice = dice;
    this.nodes = NAMES.subList(0, (int) dice.of(2, 2, 2, 2, 2, 3, 3, 3, 4, 5));
  }

  /** Draws the device too, unless it is given. */
  static Header pick(long seed, Dice dice, boolean simulated, Header.@Nullable Profile given) {
    Header.Profile drawn =
        dice.of(dice.oneIn(2) ? FIRST_DEVICES : dice.oneIn(4) ? LARGE_PAGES : NICS);
    Header.Profile device = given != null ? given : drawn;
    Configurations picked = new Configurations(dice);
    picked.protocol(simulated && device == Header.Profile.RXE);
    picked.limits();
    picked.memory(simulated && device.hasLargePages() ? 16 : 1);
    if (simulated) {
      picked.virtualTimes();
    } else {
      // A graceful close may wait for a receive that never comes, and here it waits in earnest.
      picked.settings.add(new Header.Assignment(null, Setting.CLOSE_TIMEOUT, 200 * MILLISECOND));
    }
    Set<Header.Mode> modes = EnumSet.of(Header.Mode.LENIENT);
    for (Header.Mode mode : Header.Mode.values()) {
      if (dice.oneIn(rarity(mode))) {
        modes.add(mode);
      }
    }
    return new Header(seed, device, picked.nodes, picked.settings, modes, age(dice));
  }

  /**
   * Returns the same cluster with the settings that users have, but for its time-outs and switches.
   */
  static Header withDefaults(Header header) {
    return header.withSettings(
        header.settings().stream().filter(each -> NO_SIZES.contains(each.setting())).toList());
  }

  /** Half of the workers are new. The rest are near the end of some width of number. */
  static int age(Dice dice) {
    return dice.oneIn(2) ? 0 : (int) dice.of(7, 8, 15, 16, 24, 31, 31, 32, 32, dice.between(1, 64));
  }

  private static List<Header.Profile> devices(Predicate<Header.Profile> test) {
    return Stream.of(Header.Profile.values()).filter(test).toList();
  }

  private static int rarity(Header.Mode mode) {
    return switch (mode) {
      case NO_ATOMICS -> 16;
      case NO_EXTENSIONS -> 8;
      default -> 4;
    };
  }

  private void protocol(boolean losesHalfFilledBuffers) {
    if (losesHalfFilledBuffers && dice.oneIn(3)) {
      // Only a packet above the MTU can be cut in two.
      always(Setting.PACKET_BYTES, 6 * KIB);
    } else {
      always(Setting.PACKET_BYTES, 256, 256, 300, 512, 1024, 4 * KIB, 6 * KIB);
    }
    always(Setting.PACKET_WINDOW, 2, 2, 3, 4, 8, 16);
    always(Setting.SHARED_RECEIVE_BUFFERS, 1, 2, 4, 8, 16, 32);
    always(Setting.EAGER_BYTES, 0, 100, 600, KIB, 1500, 4 * KIB);
    sometimes(2, Setting.CHUNK_BYTES, 256, 1000, KIB, 4 * KIB);
    sometimes(4, Setting.COALESCING, 0);
  }

  private void limits() {
    sometimes(3, Setting.MAX_UNEXPECTED_MESSAGES, 1, 2, 3, 8);
    sometimes(2, Setting.ENDPOINT_UNEXPECTED_MESSAGES, 1, 1, 2, 4);
    sometimes(2, Setting.SHARED_UNEXPECTED_MESSAGES, 0, 0, 2, 12, 64);
    sometimes(2, Setting.ENDPOINT_UNEXPECTED_BYTES, 0, 64, 700, 2 * KIB);
    sometimes(2, Setting.SHARED_UNEXPECTED_BYTES, 0, 500, 4 * KIB);
    sometimes(8, Setting.MAX_REQUESTS, 2, 8, 24);
    sometimes(8, Setting.MAX_QUEUED_SENDS, 1, 2, 8);
    sometimes(2, Setting.MAX_CALL_BYTES, 0, 300, 2 * KIB, 2 * KIB, 6 * KIB, 6 * KIB);
    sometimes(3, Setting.MAX_OPEN_CALLS, 1, 2, 6);
    always(Setting.MAX_ENDPOINTS, dice.oneIn(12) ? nodes.size() : 16, 16, 32);
  }

  /** The limits are meant in pages, so larger pages scale them. */
  private void memory(long scale) {
    long kib = scale * KIB;
    if (dice.oneIn(5)) {
      always(Setting.PIN_LIMIT_BYTES, 128 * kib, 192 * kib, 256 * kib, 512 * kib);
    } else if (!dice.oneIn(16)) {
      // Roomy, and yet slabs stay small: clearing large ones would be much of a run's time.
      always(Setting.PIN_LIMIT_BYTES, 3072 * kib);
    }
    sometimes(4, Setting.MAX_REGION_BYTES, 4 * KIB, 8 * KIB, 16 * KIB);
    sometimes(4, Setting.CACHE_BYTES, 0, 8 * kib, 32 * kib);
    sometimes(4, Setting.CACHE_ENTRIES, 0, 1, 2, 4);
    sometimes(2, Setting.ZERO_COPY_RECEIVES, 1);
    sometimes(2, Setting.CACHE_RAW_MEMORY, 1);
    sometimes(3, Setting.ISOLATION, 1);
  }

  /** Each is far above what a transfer takes, so that only a fault or a stall reaches it. */
  private void virtualTimes() {
    always(Setting.KEEPALIVE_INTERVAL, 400 * MILLISECOND, 1000 * MILLISECOND);
    always(Setting.PEER_TIMEOUT, 1000 * MILLISECOND, 2000 * MILLISECOND);
    always(Setting.CONNECT_TIMEOUT, 500 * MILLISECOND, 1500 * MILLISECOND);
    always(Setting.CANCEL_GRACE, 400 * MILLISECOND, 800 * MILLISECOND);
    always(Setting.CLOSE_TIMEOUT, 600 * MILLISECOND, 1200 * MILLISECOND);
  }

  private void sometimes(int times, Setting setting, long... values) {
    if (dice.oneIn(times)) {
      always(setting, values);
    }
  }

  /** Peers need not agree, so now and then one node has a value of its own. */
  private void always(Setting setting, long... values) {
    settings.add(new Header.Assignment(null, setting, dice.of(values)));
    if (values.length > 1 && dice.oneIn(5)) {
      settings.add(new Header.Assignment(dice.of(nodes), setting, dice.of(values)));
    }
  }
}
