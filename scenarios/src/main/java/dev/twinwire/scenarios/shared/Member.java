package dev.twinwire.scenarios.shared;

import static dev.twinwire.scenarios.threaded.Stage.LONG_AGO;
import static dev.twinwire.scenarios.threaded.Stage.NEVER;
import static dev.twinwire.scenarios.threaded.Stage.SECOND;

import dev.twinwire.Settings;
import dev.twinwire.SharedWorker;
import dev.twinwire.Twinwire;
import dev.twinwire.scenarios.threaded.Actor;
import dev.twinwire.scenarios.threaded.WatchedBackend;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** One shared worker of a node, from its start to its close. */
final class Member {
  final String name;
  final Settings settings;
  final WatchedBackend backend;
  final Twinwire context;
  final SharedWorker worker;
  final Map<Integer, Actor> actors = new TreeMap<>();
  final List<End> ends = new ArrayList<>();
  final Set<Request> pending = new LinkedHashSet<>();
  final Lane receives;
  final Set<Memory> poolMemory = new LinkedHashSet<>();
  final List<Request> exposures = new ArrayList<>();
  final List<Served> served = new ArrayList<>();

  @Nullable Thread progressThread;
  @Nullable Door door;
  long closeAskedAt = NEVER;
  boolean closed;

  /** When its device was removed, or made to throw. */
  long brokenAt = NEVER;

  boolean crashed;

  /** Whether it had no room for another request when last at rest. */
  boolean saturated;

  /** How many calls are under way whose results a close would find as leaks. */
  int acquiring;

  boolean mayLeak;

  /** What a leaky close has left allocated. */
  @Nullable MemorySegment leaked;

  int leaksReported;
  int listenersClosing;

  /** Whether it has been given memory whose registration it may keep. */
  boolean mayCache;

  /** When the callback began in which the progress thread is now being slow. */
  long stuckSince = NEVER;

  long slowNanos;

  /** The last time at which slow callbacks may have made it or its peers run out of patience. */
  long stalledUntil = LONG_AGO;

  /** When the deputy last stepped in. */
  long deputySince = LONG_AGO;

  /** Whether a callback has lasted so long that the deputy may fail the connections. */
  boolean givenUp;

  Member(String name, Settings settings, WatchedBackend backend) {
    this.name = name;
    this.settings = settings;
    this.backend = backend;
    context = Twinwire.open(backend, settings);
    worker = context.newSharedWorker();
    receives = new Lane(settings.maxRequests());
  }

  boolean isProgressThread() {
    return Thread.currentThread().equals(progressThread);
  }

  boolean isClosing() {
    return closeAskedAt != NEVER;
  }

  boolean isBroken() {
    return brokenAt != NEVER;
  }

  boolean isRunning() {
    return !isClosing() && !isBroken();
  }

  boolean isListening() {
    return isRunning() && door != null && door.closedAt == NEVER;
  }

  /** Returns whether callbacks may run on other threads, and so side by side. */
  boolean mayRelay() {
    return deputySince != LONG_AGO || crashed || (isClosing() && slowNanos > 0);
  }

  /** Returns whether it may have had no room for another endpoint. */
  boolean mayBeCrowded(Model model) {
    return ends.size() + model.linksOf(this).size() > settings.maxEndpoints();
  }

  long closeNanos() {
    return settings.closeTimeout().toNanos();
  }

  /** Returns how long it may take to give up a connection on which something has gone wrong. */
  long noticeNanos() {
    return settings.peerTimeout().toNanos()
        + 2 * settings.keepaliveInterval().toNanos()
        + Math.max(closeNanos(), settings.connectTimeout().toNanos())
        + 2 * SECOND;
  }
}
