package dev.twinwire.core.engine;

import dev.twinwire.Settings;
import dev.twinwire.Statistics;
import dev.twinwire.core.call.Calls;
import dev.twinwire.core.device.Nics;
import dev.twinwire.core.device.RelayMemory;
import dev.twinwire.core.device.Sizing;
import dev.twinwire.core.device.Staging;
import dev.twinwire.core.device.WorkBudget;
import dev.twinwire.core.flow.ReceiveBudget;
import dev.twinwire.core.memory.KeptMemory;
import dev.twinwire.core.memory.Memory;
import dev.twinwire.core.memory.Stashes;
import dev.twinwire.core.message.Matching;
import dev.twinwire.core.message.Sender;
import dev.twinwire.core.onesided.Exposures;
import dev.twinwire.core.onesided.RemoteAccess;
import dev.twinwire.core.operation.Door;
import dev.twinwire.core.operation.RequestPool;
import dev.twinwire.core.operation.Requests;
import dev.twinwire.core.pin.PinBudget;
import dev.twinwire.core.stats.Counter;
import dev.twinwire.core.stats.Counters;
import dev.twinwire.core.stats.Readings;
import dev.twinwire.core.stream.Streams;
import dev.twinwire.core.transmit.Flush;
import dev.twinwire.core.util.Timers;
import dev.twinwire.spi.Host;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;

/** The parts of one worker, and how they are wired. No class outside this package sees it. */
final class Engine {
  final Settings settings;
  final Host host;
  final Nics nics;
  final Sizing sizing;
  final long incarnation;
  final Door door = new Door();
  final Counters counters = new Counters();
  final Timers timers;
  final ReceiveBudget receiveBudget;
  final WorkBudget work;
  final Memory memory;
  final Staging staging;
  final Stashes stashes;
  final KeptMemory kept;
  final Requests requests;
  final RequestPool<Flush> flushes;
  final RequestPool<RemoteAccess> accesses;
  final Sender sender;
  final Matching matching;
  final Calls calls;
  final Streams streams;
  final Exposures exposures;
  final Sessions sessions;
  final Listeners listeners;
  final Errands errands = new Errands(this);
  final Paths paths;
  final Fallbacks fallbacks = new Fallbacks(counters);

  Engine(Host host, Nics nics, Settings settings, PinBudget budget) {
    this.settings = settings;
    this.host = host;
    this.nics = nics;
    sizing = nics.sizing;
    incarnation = host.newIncarnation();
    timers = new Timers(host::nanoTime);
    receiveBudget = new ReceiveBudget(settings);
    work = new WorkBudget(sizing, counters);
    memory = new Memory(host, nics, settings, budget, counters);
    staging = new Staging(memory.wire, sizing);
    stashes = new Stashes(settings, counters);
    kept = new KeptMemory(host, nics::wake);
    requests = new Requests(door, memory, timers, settings, counters);
    flushes = new RequestPool<>(requests, Flush::new);
    accesses = new RequestPool<>(requests, RemoteAccess::new);
    sender = new Sender(requests, memory, settings, sizing, counters);
    // Not the incarnation, which peers are told.
    long salt = host.newIncarnation();
    matching = new Matching(requests, door, stashes, counters, sizing.copyBytes(), salt);
    calls = new Calls(requests, door, sender, matching, memory, kept, timers, settings, counters);
    streams = new Streams(requests, sender, matching, memory, settings, budget, counters);
    exposures = new Exposures(requests, door, memory, nics, incarnation);
    sessions = new Sessions(this);
    listeners = new Listeners(this);
    paths = new Paths(this, nics);
    if (nics.relay != null) {
      nics.relay.start(
          nics.leader.completions(),
          new RelayMemory(host, nics.leader.device(), budget, counters, memory::reclaimOne),
          timers,
          counters);
    }
  }

  /** Any thread. */
  Statistics statistics() {
    Readings readings = counters.read();
    readings.add(Counter.PENDING_RECEIVES, matching.liveReceives());
    sessions.addDepthsTo(readings);
    return readings.ofWorker();
  }

  /** Says what waits, a line each. */
  List<String> describePending() {
    return Stream.of(
            requests.describe(),
            calls.describe(),
            sessions.all.toList().stream().flatMap(Session::describe))
        .flatMap(Function.identity())
        .toList();
  }
}
