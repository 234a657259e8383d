package dev.twinwire.memory.wire;

/**
 * Where bytes are on the server: an offset into one of a space's extents, each of which has a key
 * of its own. A space never uses an extent's number twice.
 */
public record Location(long extent, long offset) implements Comparable<Location> {
  /** The location of an empty block. */
  public static final Location NOWHERE = new Location(0, 0);

  public Location plus(long bytes) {
    return new Location(extent, offset + bytes);
  }

  @Override
  public int compareTo(Location other) {
    return extent != other.extent
        ? Long.compare(extent, other.extent)
        : Long.compare(offset, other.offset);
  }
}
