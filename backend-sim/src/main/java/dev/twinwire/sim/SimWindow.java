package dev.twinwire.sim;

import dev.twinwire.spi.Access;
import dev.twinwire.spi.Window;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A type 2 window: a key to part of a region that works from one queue pair. */
final class SimWindow extends Resource implements Window, KeyTable.Entry {
  final SimRegion region;

  private final long address;
  private final long length;
  private final Set<Access> access;
  private final int key;
  private @Nullable SimQueuePair boundTo;
  private boolean holdsRegion;

  SimWindow(SimRegion region, long address, long length, Set<Access> access) {
    super(region.process, "window");
    this.region = region;
    this.address = address;
    this.length = length;
    this.access = access;
    process.keys.requireRoom();
    key = process.keys.add(this);
    region.domain.windows++;
  }

  @Override
  public int remoteKey() {
    return key;
  }

  /** Returns whether a bind can be posted, on a device that checks that early. */
  boolean isFreshFor(SimQueuePair queuePair) {
    return !holdsRegion && isUsableBy(queuePair);
  }

  /** Keeps the region from being closed, until the window is. */
  void holdRegion() {
    region.boundWindows += holdsRegion ? 0 : 1;
    holdsRegion = true;
  }

  boolean bind(SimQueuePair queuePair) {
    if (boundTo != null
        || !isUsableBy(queuePair)
        || !region.allowsWindow(address, length, access)) {
      return false;
    }
    boundTo = queuePair;
    holdRegion();
    return true;
  }

  private boolean isUsableBy(SimQueuePair queuePair) {
    return !isClosed() && !region.isClosed() && region.domain.equals(queuePair.domain);
  }

  boolean admits(SimQueuePair queuePair, long start, long bytes, Access right) {
    return queuePair.equals(boundTo)
        && access.contains(right)
        && (process.temper().checksWindowBounds()
            ? SimRegion.covers(address, length, start, bytes)
            : region.covers(start, bytes));
  }

  @Override
  void destroy() {
    if (holdsRegion) {
      region.boundWindows--;
    }
    process.keys.remove(key);
    region.domain.windows--;
  }
}
