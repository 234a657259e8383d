package dev.twinwire.scenarios.exec;

import dev.twinwire.Endpoint;
import dev.twinwire.Listener;
import dev.twinwire.Settings;
import dev.twinwire.Twinwire;
import dev.twinwire.Worker;
import dev.twinwire.core.inspect.Inspection;
import dev.twinwire.scenarios.script.Header;
import dev.twinwire.sim.faults.FaultyBackend;
import dev.twinwire.spi.Backend;
import dev.twinwire.spi.Capability;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** One life of a node: a restart makes another. */
final class Node {
  enum State {
    RUNNING,
    CLOSING,
    CLOSED,
    DEAD
  }

  /** What a slab or a device's own queues may add to the bytes that are asked for. */
  private static final long HIDDEN_PIN_BYTES = 512 << 10;

  final String name;
  final Settings settings;
  final Bell bell;
  final FaultyBackend faults;
  final Twinwire context;
  final Worker worker;
  final Inspection inspection;

  /** Its native blocks that are live, by real address. */
  final TreeMap<Long, Block> blocks = new TreeMap<>();

  final Set<Request> pending = new LinkedHashSet<>();
  final List<End> ends = new ArrayList<>();
  final Map<Endpoint, End> byEndpoint = new LinkedHashMap<>();
  final Hindrance hindrance = new Hindrance();

  State state = State.RUNNING;
  @Nullable Listener listener;
  @Nullable InetSocketAddress address;
  boolean restarted;
  boolean deviceRemoved;
  long pausedUntilNanos;

  /** Its progress or close is on the stack. */
  boolean entered;

  /** Injected faults that may each cost this node one connection, whichever it is. */
  int blindFaults;

  /** When its device has been frozen. */
  final Hindrance stalls = new Hindrance();

  /** The connects to its predecessors that were under way when it started. */
  int strays;

  final List<Link> blamedFor = new ArrayList<>();

  /** The request whose call is under way, and has yet to return its id. */
  @Nullable Request starting;

  Node(String name, Header header, Fabric fabric, Bell.Blocker blocker) {
    Backend backend = fabric.start(name);
    this.name = name;
    this.settings = header.settingsOf(name).address(fabric.address()).build();
    this.bell = new Bell(backend, fabric, blocker);
    this.faults = new FaultyBackend(bell);
    for (Header.Mode mode : header.modes()) {
      switch (mode) {
        case NO_ATOMICS -> faults.remove(Capability.ATOMICS);
        case NO_MEMORY_WINDOWS -> faults.remove(Capability.MEMORY_WINDOWS);
        case NO_SHARED_RECEIVE_QUEUES -> faults.remove(Capability.SHARED_RECEIVE_QUEUES);
        default -> {}
      }
    }
    this.context = Twinwire.open(faults, settings);
    this.worker = context.newWorker();
    this.inspection = (Inspection) worker;
    if (header.modes().contains(Header.Mode.WRAP_COUNTERS)) {
      inspection.wrapCountersSoon();
    }
  }

  boolean isRunning() {
    return state == State.RUNNING;
  }

  /** Returns whether it can be expected to take part in what its peers do. */
  boolean isWorking() {
    return isRunning() && !deviceRemoved;
  }

  /** Returns whether a registration may have been refused, by a fault or by a limit. */
  boolean isShortOfPins(long neededBytes) {
    long limit = Math.min(settings.pinLimitBytes(), faults.host().pinLimitBytes());
    return faults.registrations().fired() > 0
        || faults.peakPinnedBytes() + neededBytes + HIDDEN_PIN_BYTES > limit / 2;
  }

  /** Returns whether it may have been unable to pin the receive buffers of another endpoint. */
  boolean isShortOfPins() {
    return isShortOfPins(2L * settings.packetBytes() * settings.packetWindow());
  }

  /** Returns whether it may have no room for one more endpoint. */
  boolean isCrowded() {
    long kept = ends.stream().filter(end -> !end.released || end.held + end.openCalls > 0).count();
    return kept + strays > Math.min(settings.maxEndpoints(), bell.limits().maxQueuePairs());
  }

  boolean isAtRequestLimit() {
    return Math.max(pending.size(), worker.statistics().liveRequests()) >= settings.maxRequests();
  }

  /** Returns the pending request with this id, or else the one whose id is not yet known. */
  @Nullable Request request(long id) {
    for (Request request : pending) {
      if (request.id == id) {
        return request;
      }
    }
    return starting;
  }

  @Override
  public String toString() {
    return name;
  }
}
