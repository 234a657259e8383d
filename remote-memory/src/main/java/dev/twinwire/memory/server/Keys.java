package dev.twinwire.memory.server;

import dev.twinwire.Endpoint;
import dev.twinwire.Exposure;
import dev.twinwire.LimitException;
import dev.twinwire.Right;
import dev.twinwire.Worker;
import dev.twinwire.memory.MemoryException;
import dev.twinwire.memory.MemoryException.Reason;
import dev.twinwire.spi.Capability;
import java.lang.foreign.MemorySegment;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The keys that one connection has been given: one for each extent that it has asked about. */
final class Keys {
  private static final Set<Right> RIGHTS = Set.of(Right.READ, Right.WRITE);

  private final Worker worker;
  private final Endpoint endpoint;
  private final Counters counters;
  private final Map<Long, Exposure> exposures = new LinkedHashMap<>();

  Keys(Worker worker, Endpoint endpoint, Counters counters) {
    this.worker = worker;
    this.endpoint = endpoint;
    this.counters = counters;
  }

  byte[] grant(long extent, MemorySegment memory) {
    try {
      return exposures.computeIfAbsent(extent, _ -> expose(memory)).descriptor();
    } catch (LimitException e) {
      throw new MemoryException(
          Reason.FULL, "the server cannot pin the memory: " + e.getMessage(), e);
    }
  }

  /** Runs an action once no key reaches any of these extents. */
  void revoke(Collection<Long> extents, Runnable then) {
    List<Exposure> live =
        extents.stream().filter(exposures::containsKey).map(exposures::remove).toList();
    if (live.isEmpty()) {
      then.run();
      return;
    }
    int[] left = {live.size()};
    for (Exposure exposure : live) {
      exposure.revoke(_ -> {
        counters.keys--;
        if (--left[0] == 0) {
          then.run();
        }
      });
    }
  }

  void revokeAll(Runnable then) {
    revoke(List.copyOf(exposures.keySet()), then);
  }

  private Exposure expose(MemorySegment memory) {
    // With no memory windows, the key still covers this extent alone.
    Exposure exposure =
        worker.supports(Capability.MEMORY_WINDOWS)
            ? endpoint.expose(memory, RIGHTS)
            : worker.expose(memory, RIGHTS);
    counters.keys++;
    return exposure;
  }
}
