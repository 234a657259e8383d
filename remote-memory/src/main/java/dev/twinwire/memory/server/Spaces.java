package dev.twinwire.memory.server;

import dev.twinwire.memory.MemoryException;
import dev.twinwire.memory.MemoryException.Reason;
import dev.twinwire.memory.wire.Request;
import dev.twinwire.spi.Host;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/** Every space of one server process, by name. */
final class Spaces {
  private final Host host;
  private final Capacity capacity;
  private final Counters counters;
  private final Map<String, Lease> byName = new LinkedHashMap<>();
  private final long server;
  private final long startedNanos;
  private long lastSerial;

  Spaces(Host host, Capacity capacity, Counters counters) {
    this.host = host;
    this.capacity = capacity;
    this.counters = counters;
    this.server = host.newIncarnation();
    this.startedNanos = host.nanoTime();
  }

  /** Returns the id of this server process. */
  long server() {
    return server;
  }

  int size() {
    return byName.size();
  }

  /** Finds or creates the space that a request means. */
  Lease resolve(Request.Open request) {
    String name = request.space();
    if (request.server() != 0 && request.server() != server) {
      throw new MemoryException(
          Reason.SERVER_RESTARTED,
          "the space '%s' is lost: the server keeps memory only, and restarted %d s ago"
              .formatted(name, uptimeSeconds()));
    }
    if (request.mode() == Request.Mode.CREATE) {
      return create(name);
    }
    Lease lease = byName.get(name);
    if (request.serial() != 0 && (lease == null || lease.serial() != request.serial())) {
      throw new MemoryException(Reason.NO_SUCH_SPACE, "the space '" + name + "' was destroyed");
    }
    return find(name);
  }

  Lease find(String name) {
    Lease lease = byName.get(name);
    if (lease == null) {
      throw new MemoryException(
          Reason.NO_SUCH_SPACE,
          "the server has no space '%s'; it keeps memory only, so anything stored before it started or restarted, %d s ago, is lost"
              .formatted(name, uptimeSeconds()));
    }
    return lease;
  }

  /** Frees a space's blocks; its extents are left retired. */
  void destroy(Lease lease) {
    byName.remove(lease.name());
    counters.blocks -= lease.store().blocks();
    lease.store().clear();
    capacity.give(Capacity.SPACE_BYTES);
  }

  /** Unmaps everything, when no session is left. */
  void close() {
    for (Lease lease : List.copyOf(byName.values())) {
      destroy(lease);
      lease.store().heap().takeRetired().forEach(retired -> capacity.unmap(retired.pages()));
    }
  }

  private Lease create(String name) {
    if (byName.containsKey(name)) {
      throw new MemoryException(
          Reason.SPACE_EXISTS, "the space '" + name + "' exists already; recover it instead");
    }
    capacity.take(Capacity.SPACE_BYTES);
    Lease lease = new Lease(name, ++lastSerial, new Store(capacity), counters);
    byName.put(name, lease);
    return lease;
  }

  private long uptimeSeconds() {
    return TimeUnit.NANOSECONDS.toSeconds(host.nanoTime() - startedNanos);
  }
}
