package dev.twinwire.core.engine;

import dev.twinwire.Settings;
import dev.twinwire.core.device.Nic;
import dev.twinwire.core.flow.ReceiveBudget;
import dev.twinwire.core.operation.Request;
import dev.twinwire.core.pin.PinBudget;
import dev.twinwire.core.stats.Counter;
import dev.twinwire.spi.TransportException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/**
 * Counts a worker's resources a second way: while it runs for the fuzzer, and at its close for
 * everybody.
 */
final class Audit {
  private static final int MOST_NAMED = 10;

  private final Engine engine;
  private final List<String> findings = new ArrayList<>();

  private Audit(Engine engine) {
    this.engine = engine;
  }

  /**
   * Describes each running total that disagrees with a recount, and each limit that is exceeded.
   */
  static List<String> checkInvariants(Engine engine, PinBudget budget) {
    Audit audit = new Audit(engine);
    List<Session> all = engine.sessions.all.toList();
    Settings settings = engine.settings;
    audit.same(
        "spare work",
        engine.sizing.spareWork(),
        engine.work.spare() + all.stream().mapToLong(c -> c.sendQueue.borrowed()).sum());
    ReceiveBudget shared = engine.receiveBudget;
    audit.same(
        "shared bytes",
        shared.bytes.total(),
        shared.bytes.spare() + all.stream().mapToLong(c -> c.connection.flow.byteShare()).sum());
    audit.same(
        "shared messages",
        shared.messages.total(),
        shared.messages.spare()
            + all.stream().mapToLong(c -> c.connection.flow.messageShare()).sum());
    audit.findings.addAll(
        engine.calls.checkInvariants(
            all.stream().map(c -> c.callee).toList(), all.stream().map(c -> c.caller).toList()));
    audit.findings.addAll(engine.streams.checkInvariants(all.stream().map(c -> c.inflow).toList()));
    long live = all.stream().filter(c -> !c.connection.isClosed()).count();
    audit.same("endpoints", live, audit.count(Counter.ENDPOINTS));
    audit.same("live requests", engine.requests.live().size(), audit.count(Counter.LIVE_REQUESTS));
    audit.within("endpoints", live, engine.sizing.maxEndpoints());
    audit.within("spare work", engine.work.spare(), engine.sizing.spareWork());
    audit.within("pinned bytes", audit.count(Counter.PINNED_BYTES), budget.used());
    audit.within("the pin budget", budget.used(), budget.limit());
    audit.within("cached bytes", engine.memory.cache.bytes(), settings.cacheBytes());
    audit.within("cache entries", audit.count(Counter.CACHE_ENTRIES), settings.cacheEntries());
    audit.within(
        "unexpected messages",
        audit.count(Counter.UNEXPECTED_MESSAGES),
        all.stream().mapToLong(c -> c.connection.flow.messagesHeld()).sum());
    audit.within(
        "unexpected bytes",
        audit.count(Counter.UNEXPECTED_BYTES),
        all.stream().mapToLong(c -> c.connection.flow.ledger().bytes().held()).sum());
    return audit.findings;
  }

  /**
   * Frees everything that a worker with no connections still has, and names what should not be
   * there.
   */
  static List<String> dismantle(Engine engine) {
    Audit audit = new Audit(engine);
    // A stand-in cannot release the request whose callback has not returned.
    audit.none(
        "requests",
        engine.requests.live().stream()
            .filter(request -> !(engine.door.isBorrowed() && request.hasEnded()))
            .map(Request::describe)
            .toList());
    audit.none("endpoints", engine.sessions.all.toList());
    if (engine.nics.relay != null) {
      audit.close(engine.nics.relay::close);
    }
    engine.paths.all.forEach(path -> audit.close(path.poller::close));
    engine.staging.tidy();
    engine.memory.reclaimAll();
    engine.stashes.clear();
    audit.none("buffers", sizes(engine.memory.buffers.close()));
    audit.none("packet buffers", sizes(engine.memory.wire.close()));
    for (Counter counter :
        List.of(Counter.REGIONS, Counter.UNEXPECTED_MESSAGES, Counter.UNEXPECTED_BYTES)) {
      audit.same(
          counter.name().toLowerCase(Locale.ROOT).replace('_', ' '), 0, audit.count(counter));
    }
    for (Nic nic : engine.nics.all) {
      audit.close(nic.completions()::close);
      audit.close(nic.domain()::close);
      audit.close(nic.device()::close);
    }
    return audit.findings;
  }

  private static List<String> sizes(List<Long> lengths) {
    return lengths.stream().map(length -> length + " bytes").toList();
  }

  private long count(Counter counter) {
    return engine.counters.get(counter);
  }

  private void same(String what, long expected, long actual) {
    if (expected != actual) {
      findings.add(what + ": " + actual + " instead of " + expected);
    }
  }

  private void within(String what, long actual, long limit) {
    if (actual < 0 || actual > limit) {
      findings.add(what + ": " + actual + " is outside 0 to " + limit);
    }
  }

  private void none(String what, List<?> left) {
    if (!left.isEmpty()) {
      findings.add(
          what + ": " + left.size() + " " + left.subList(0, Math.min(MOST_NAMED, left.size())));
    }
  }

  /** The device refuses to close what is still in use, which makes it an auditor too. */
  private void close(Runnable step) {
    try {
      step.run();
    } catch (TransportException e) {
      findings.add("the device: " + e.getMessage());
    }
  }
}
