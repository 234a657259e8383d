package dev.twinwire.scenarios.exec;

import dev.twinwire.Endpoint;
import dev.twinwire.Settings;
import dev.twinwire.Status;
import dev.twinwire.Twinwire;
import dev.twinwire.scenarios.harness.Node;
import dev.twinwire.scenarios.harness.SimulatedFabric;
import dev.twinwire.scenarios.script.Header;
import dev.twinwire.sim.faults.FaultyBackend;
import dev.twinwire.spi.Backend;
import dev.twinwire.spi.Capability;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** A node with what the checkers know of it. It has one life: a restart makes another. */
final class ScriptNode extends Node {
  /** What a slab or a device's own queues may add to the bytes that are asked for. */
  private static final long HIDDEN_PIN_BYTES = 512 << 10;

  final Settings settings;
  final Bell bell;

  /**
   * The names of its backends, best first. Only the first takes the faults that need no simulator.
   */
  final List<String> paths;

  /** How many of its connects are done, on a path other than its first. */
  long fallbacks;

  /** How many of the script's requests have ended with each status other than done. */
  final Map<Status, Long> failures = new HashMap<>();

  /** Its native blocks that are live, by real address. */
  final TreeMap<Long, Block> blocks = new TreeMap<>();

  final Set<Request> pending = new LinkedHashSet<>();
  final Map<Long, Request> byId = new HashMap<>();
  final List<End> ends = new ArrayList<>();

  /** Its ends whose handshake, or whose graceful close, may be under way. */
  final List<End> handshaking = new ArrayList<>();

  final List<End> closing = new ArrayList<>();
  final Map<Endpoint, End> byEndpoint = new LinkedHashMap<>();
  final Hindrance hindrance = new Hindrance();

  boolean restarted;
  boolean hasHadMessages;
  boolean deviceRemoved;
  long pausedUntilNanos;

  /** How many of its callbacks have taken time, and how much. */
  long slowCallbacks;

  long shortestCallbackNanos = Long.MAX_VALUE;
  long longestCallbackNanos;

  /** Its progress or close is on the stack. */
  boolean entered;

  /** Injected faults that may each cost this node one connection, whichever it is. */
  int blindFaults;

  /** When its device has been frozen. */
  final Hindrance stalls = new Hindrance();

  /** The connects to its predecessors that were under way when it started, and second attempts. */
  int strays;

  final List<ScriptLink> blamedFor = new ArrayList<>();

  /** The request whose call is under way, and has yet to return its id. */
  @Nullable Request starting;

  ScriptNode(String name, Model model, Bell.Blocker blocker) {
    Header header = model.header;
    Settings settings = header.settingsOf(name).address(model.fabric.address()).build();
    List<Backend> backends = backendsOf(name, model);
    Bell bell = new Bell(backends.getFirst(), model.fabric, blocker);
    FaultyBackend faults = new FaultyBackend(bell);
    for (Header.Mode mode : header.modes()) {
      switch (mode) {
        case NO_ATOMICS -> faults.remove(Capability.ATOMICS);
        case NO_MEMORY_WINDOWS -> faults.remove(Capability.MEMORY_WINDOWS);
        case NO_SHARED_RECEIVE_QUEUES -> faults.remove(Capability.SHARED_RECEIVE_QUEUES);
        default -> {}
      }
    }
    backends.set(0, faults);
    super(model.cluster, name, faults, Twinwire.open(backends, settings));
    paths = backends.stream().map(Backend::name).toList();
    this.settings = settings;
    this.bell = bell;
    if (header.modes().contains(Header.Mode.WRAP_COUNTERS)) {
      inspection().wrapCountersSoon();
    }
    if (header.age() > 0) {
      inspection().age(header.age());
    }
    if (!model.hasExtensions()) {
      inspection().dropExtensions();
    }
  }

  private static List<Backend> backendsOf(String name, Model model) {
    Backend first = model.fabric.newProcess(name);
    SimulatedFabric simulator = model.fabric.simulator();
    if (simulator == null || !model.header.paths().containsKey(name)) {
      return Arrays.asList(first);
    }
    Backend tcp = simulator.tcpOf(name);
    return model.header.pathsOf(name) == Header.Paths.BOTH
        ? Arrays.asList(first, tcp)
        : Arrays.asList(tcp);
  }

  /** Returns whether it can be expected to take part in what its peers do. */
  boolean isWorking() {
    return isRunning() && !deviceRemoved;
  }

  /** Returns whether a registration may have been refused, by a fault or by a limit. */
  boolean isShortOfPins(long neededBytes) {
    long limit = Math.min(settings.pinLimitBytes(), faults().host().pinLimitBytes());
    return faults().registrations().fired() > 0
        || faults().peakPinnedBytes() + neededBytes + HIDDEN_PIN_BYTES > limit / 2;
  }

  /** Returns whether it may have been unable to pin the receive buffers of another endpoint. */
  boolean isShortOfPins() {
    return isShortOfPins(2L * settings.packetBytes() * settings.packetWindow());
  }

  /** Returns whether it may have no room for one more endpoint. */
  boolean isCrowded() {
    // Counting is slow with thousands of connections, and far from the limits there is no need.
    if (!hasHadMessages && strays + ends.size() <= mostEndpoints()) {
      return false;
    }
    long endpoints =
        strays
            + ends.stream()
                .filter(end -> !end.released && !end.isIn(Endpoint.State.CLOSED))
                .count();
    long vacancies = mostEndpoints() - endpoints;
    return vacancies < 0 || new Budget(this).mayBeTooFullFor(endpoints, vacancies);
  }

  private int mostEndpoints() {
    return Math.min(settings.maxEndpoints(), faults().limits().maxQueuePairs());
  }

  /** Lets the handshakes that are under way be refused, if it is crowded now. */
  void noteCrowding() {
    handshaking.removeIf(end -> !end.link.isHandshaking() || end.link.crowded);
    if (!handshaking.isEmpty() && isCrowded()) {
      handshaking.forEach(end -> end.link.crowded = true);
    }
  }

  boolean isAtRequestLimit() {
    return Math.max(pending.size(), statistics().liveRequests()) >= settings.maxRequests();
  }

  /** Returns the pending request with this id, or else the one whose id is not yet known. */
  @Nullable Request request(long id) {
    Request request = byId.get(id);
    return request == null ? starting : request;
  }
}
