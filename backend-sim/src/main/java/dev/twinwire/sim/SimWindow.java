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

  boolean bind(SimQueuePair queuePair) {
    boolean writes = access.contains(Access.REMOTE_WRITE) || access.contains(Access.REMOTE_ATOMIC);
    if (isClosed()
        || boundTo != null
        || region.isClosed()
        || !region.domain.equals(queuePair.domain)
        || !region.access.contains(Access.BIND_WINDOW)
        || (writes && !region.access.contains(Access.LOCAL_WRITE))
        || !region.covers(address, length)) {
      return false;
    }
    boundTo = queuePair;
    region.boundWindows++;
    return true;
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
    if (boundTo != null) {
      region.boundWindows--;
    }
    process.keys.remove(key);
    region.domain.windows--;
  }
}
