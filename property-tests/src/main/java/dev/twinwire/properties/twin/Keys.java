package dev.twinwire.properties.twin;

import static dev.twinwire.properties.run.Samples.pick;

import dev.twinwire.properties.run.Content;
import dev.twinwire.properties.twin.Step.Flaw;
import dev.twinwire.properties.twin.Step.Piece;
import dev.twinwire.properties.twin.Step.Place;
import dev.twinwire.scenarios.conformance.Side;
import dev.twinwire.spi.Access;
import dev.twinwire.spi.Region;
import dev.twinwire.spi.Window;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** One side's regions and windows. Closed ones stay, so that programs use stale keys. */
final class Keys {
  /** Changes both the index and the generation that devices pack into a key. */
  private static final int KEY_DAMAGE = 0x055A_A555;

  /**
   * Bytes as a request names them.
   *
   * @param offset where they start in their memory
   */
  record Range(
      Memories.Kind memory, long offset, int bytes, long address, int localKey, int remoteKey) {
    /**
     * Returns so many bytes at a place, which are within this range if they fit and it is sound.
     */
    Range at(Place place, int length, int alignment) {
      long start =
          switch (place.flaw()) {
            case STARTS_BEFORE -> -1;
            case ENDS_AFTER -> bytes - length + alignment;
            default -> place.offset() % Math.max(1, bytes - length + 1);
          };
      start -= Math.floorMod(address + start, alignment);
      start += place.flaw() == Flaw.MISALIGNED ? 1 : 0;
      int damage = place.flaw() == Flaw.WRONG_KEY ? KEY_DAMAGE : 0;
      return new Range(
          memory, offset + start, length, address + start, localKey ^ damage, remoteKey ^ damage);
    }

    boolean contains(Range part) {
      return offset <= part.offset && part.offset + part.bytes <= offset + bytes;
    }
  }

  record Made<T>(T handle, List<Access> rights, Range range) {}

  final Memories memories;
  final List<Made<Region>> regions = new ArrayList<>();
  final List<Made<Window>> windows = new ArrayList<>();

  private final Side side;
  private final List<AutoCloseable> closed = new ArrayList<>();

  /** The windows that can still be bound, with their regions. */
  private final Map<Window, Region> fresh = new HashMap<>();

  Keys(Side side, Content content) {
    this.side = side;
    memories = new Memories(side, content);
    register(Memories.Kind.PAGES, 0, Memories.BYTES, List.of(Access.values()));
  }

  void register(Memories.Kind kind, int offset, int wanted, List<Access> rights) {
    int bytes = Math.min(wanted, Memories.BYTES - offset);
    MemorySegment memory = memories.offer(kind).asSlice(offset, bytes);
    Region region = side.rig().own(side.domain().register(memory, Set.copyOf(rights)));
    regions.add(
        new Made<>(
            region,
            rights,
            new Range(
                kind, offset, bytes, region.address(), region.localKey(), region.remoteKey())));
  }

  void deregister(int pick) {
    if (regions.size() > 1) {
      Region region = pick(regions.subList(1, regions.size()), pick).handle();
      region.close();
      closed.add(region);
    }
  }

  void open(Piece piece, List<Access> rights) {
    Region region = pick(regions, piece.place().pick()).handle();
    Range range = local(piece);
    Window window =
        side.rig()
            .own(
                side.domain()
                    .createWindow(region, range.address(), range.bytes(), Set.copyOf(rights)));
    windows.add(
        new Made<>(
            window,
            rights,
            new Range(
                range.memory(),
                range.offset(),
                range.bytes(),
                range.address(),
                0,
                window.remoteKey())));
    fresh.put(window, region);
  }

  void revoke(int pick) {
    if (!windows.isEmpty()) {
      Window window = pick(windows, pick).handle();
      window.close();
      closed.add(window);
      useUp(window);
    }
  }

  /** Stops programs from using the keys of what is closed, and returns whether there were any. */
  boolean forgetClosed() {
    boolean anyRegion = regions.removeIf(region -> closed.contains(region.handle()));
    return windows.removeIf(window -> closed.contains(window.handle())) || anyRegion;
  }

  void useUp(Window window) {
    fresh.remove(window);
  }

  boolean isFresh(Window window) {
    return fresh.containsKey(window) && !closed.contains(fresh.get(window));
  }

  boolean isInFirstRegion(Range target) {
    Range first = regions.getFirst().range();
    return first.remoteKey() == target.remoteKey() && first.contains(target);
  }

  boolean overreachesWindow(Range target) {
    return windows.stream()
        .map(Made::range)
        .anyMatch(window -> window.remoteKey() == target.remoteKey() && !window.contains(target));
  }

  /** Returns a scatter entry, cut down to its region. */
  Range local(Piece piece) {
    Range region = pick(regions, piece.place().pick()).range();
    return region.at(piece.place(), Math.min(piece.bytes(), region.bytes()), 1);
  }

  /**
   * Returns whether a scatter entry is empty, or lies in an open region with the key and the right.
   */
  boolean isSound(Range entry, boolean written) {
    return entry.bytes() == 0
        || regions.stream()
            .filter(region -> !closed.contains(region.handle()))
            .filter(region -> !written || region.rights().contains(Access.LOCAL_WRITE))
            .map(Made::range)
            .anyMatch(region -> region.localKey() == entry.localKey() && region.contains(entry));
  }

  /** Returns the region or window that a peer's request aims at. Windows come up twice as often. */
  Range target(Place place) {
    return pick(
        Stream.of(regions, windows, windows).flatMap(List::stream).map(Made::range).toList(),
        place.pick());
  }
}
