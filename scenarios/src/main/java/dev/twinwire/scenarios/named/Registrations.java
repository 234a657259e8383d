package dev.twinwire.scenarios.named;

import static dev.twinwire.scenarios.named.Units.KIB;
import static dev.twinwire.scenarios.named.Units.LARGE;
import static dev.twinwire.scenarios.named.Units.MIB;

import dev.twinwire.Buffer;
import dev.twinwire.LimitException;
import dev.twinwire.RemoteRegion;
import dev.twinwire.Right;
import dev.twinwire.core.inspect.Probe;
import dev.twinwire.scenarios.harness.Check;
import dev.twinwire.scenarios.harness.Cluster;
import dev.twinwire.scenarios.harness.Link;
import dev.twinwire.scenarios.harness.Need;
import dev.twinwire.scenarios.harness.Node;
import dev.twinwire.scenarios.harness.Payload;
import dev.twinwire.scenarios.harness.Scenario;
import dev.twinwire.sim.faults.FaultyBackend;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;

/** The registration cache, and life at the limit on pinned memory. */
final class Registrations {
  /** The default of {@code ulimit -l} on current Linux systems. */
  private static final long USUAL_LIMIT = 8L * MIB;

  private Registrations() {}

  static List<Scenario> all() {
    return List.of(
        Scenario.of(
            "cache-reuse",
            "a user's memory is registered once, and the least recently used entry goes first",
            Registrations::reuse,
            Need.pinnedMib(2)),
        Scenario.of(
            "address-reuse",
            "a new arena at a closed one's address never gets its registration",
            Registrations::addressReuse,
            Need.pinnedMib(4)),
        Scenario.of(
            "pin-limit",
            "with default settings and 8 MiB to pin, transfers of any size finish",
            cluster -> pinLimit(cluster, faults -> faults.pinLimit(USUAL_LIMIT)),
            Need.pinnedMib(8)),
        Scenario.of(
            "pin-limit-hidden",
            "the same when the limit shows only in refused registrations",
            cluster -> pinLimit(cluster, faults -> faults.hiddenPinLimit(USUAL_LIMIT)),
            Need.pinnedMib(8)),
        Scenario.of(
            "registration-refused",
            "transfers fall back to copying, and what cannot fails cleanly",
            Registrations::refused,
            Need.pinnedMib(2)),
        Scenario.of(
            "region-limit",
            "buffers and exposures that span several regions work as one",
            Registrations::regionLimit,
            Need.pinnedMib(2)));
  }

  private static void reuse(Cluster cluster) {
    Link link = cluster.link(settings -> settings.cacheEntries(2));
    Node a = link.a().node();
    MemorySegment sink = link.b().node().allocate(LARGE);
    List<MemorySegment> sources = new ArrayList<>();
    for (int i = 0; i < 3; i++) {
      sources.add(cluster.arena().allocate(LARGE));
    }
    int[] order = {0, 0, 1, 0, 2, 0, 1};
    boolean[] hits = {false, true, false, true, false, true, false};
    for (int i = 0; i < order.length; i++) {
      MemorySegment source = sources.get(order[i]);
      long key = i;
      long misses = a.statistics().cacheMisses();
      link.withoutCopy(() -> link.transfer(source, sink, key));
      Check.equal(hits[i], a.statistics().cacheMisses() == misses, "whether send " + i + " hit");
      Check.atMost(2, a.statistics().cacheEntries(), "cache entries");
    }
    Check.equal(2, a.statistics().cacheEvictions(), "evictions");
    Check.atLeast(3, a.statistics().cacheHits(), "hits");
  }

  @SuppressWarnings("restricted") // The cluster keeps the block until the workers have closed.
  private static void addressReuse(Cluster cluster) {
    Link link = cluster.link();
    int bytes = 600 * KIB;
    MemorySegment sink = link.b().node().allocate(bytes);
    MemorySegment block = cluster.arena().allocate(bytes);
    int rounds = cluster.iterations("arenas", 20, 5);
    for (int round = 0; round < rounds; round++) {
      long key = round;
      try (Arena arena = Arena.ofConfined()) {
        link.withoutCopy(() -> link.transfer(arena.allocate(bytes), sink, key));
      }
      // The C library usually reuses an address, but need not. Here it is the same for certain.
      try (Arena arena = Arena.ofConfined()) {
        link.withoutCopy(() -> link.transfer(block.reinterpret(arena, null), sink, key));
      }
    }
    Node a = link.a().node();
    Check.atLeast(2L * rounds, a.statistics().cacheMisses(), "cache misses");
    cluster.until("dead scopes to be swept", () -> a.statistics().cacheEntries() == 0);
  }

  /** Both workers share one context and so one limit, as two workers of a process do. */
  private static void pinLimit(Cluster cluster, Consumer<FaultyBackend> limit) {
    Node a = cluster.node("a", settings -> settings, limit);
    Link link = a.connect(cluster.sibling("b", a));
    MemorySegment pooled = link.b().node().allocate(MIB);
    for (int i = 0; i < 10; i++) {
      link.transfer(cluster.arena().allocate(MIB), pooled, i);
    }
    Check.atLeast(1, a.statistics().cacheEvictions(), "evictions");
    link.transfer(cluster.arena().allocate(9L * MIB), cluster.arena().allocate(9L * MIB), 10);

    LimitException refusal =
        Check.throwing(
            LimitException.class, "a buffer above the limit", () -> a.allocate(9L * MIB));
    Check.mentions("ulimit -l", refusal.getMessage(), "the refusal");

    List<Buffer> hoard = allocateUntilRefused(a);
    link.transfer(cluster.arena().allocate(MIB), pooled, 11);
    link.verifyUsable();
    hoard.forEach(Buffer::close);
    link.transfer(a.allocate(MIB), pooled, 12);
    cluster.note(a.faults().peakPinnedBytes() / KIB + " KiB pinned at most");
  }

  private static List<Buffer> allocateUntilRefused(Node node) {
    List<Buffer> hoard = new ArrayList<>();
    for (int bytes = 256 * KIB; bytes >= 4 * KIB; ) {
      try {
        hoard.add(node.worker().allocate(bytes));
        Check.atMost(USUAL_LIMIT, node.statistics().pinnedBytes(), "pinned bytes");
      } catch (LimitException _) {
        bytes /= 4;
      }
    }
    return hoard;
  }

  private static void refused(Cluster cluster) {
    Link link = cluster.link(settings -> settings.zeroCopyReceives(true));
    Node a = link.a().node();
    Node b = link.b().node();
    MemorySegment shared = b.allocate(LARGE);
    RemoteRegion region = link.share(b.worker().expose(shared, Set.of(Right.READ, Right.WRITE)));
    MemorySegment pooled = b.allocate(LARGE);
    a.faults().registrations().every(1);
    b.faults().registrations().every(1);

    Arena arena = cluster.arena();
    link.transfer(arena.allocate(LARGE), pooled, 1);
    link.transfer(arena.allocate(LARGE), arena.allocate(LARGE), 2);
    link.a().write(Payload.fill(arena.allocate(LARGE), 3), region, 0).done();
    MemorySegment readBack = arena.allocate(LARGE);
    link.a().read(readBack, region, 0).done();
    Payload.verify(readBack, 3);
    a.verifyReached(Probe.COPY_AFTER_REFUSED_REGISTRATION);

    long mapped = a.faults().mappedBytes();
    Check.throwing(LimitException.class, "a new buffer", () -> a.allocate(2L * MIB));
    Check.throwing(
        LimitException.class, "an exposure", () -> a.worker().expose(readBack, Set.of(Right.READ)));
    Check.atMost(mapped, a.faults().mappedBytes(), "bytes mapped after the refusals");
    Check.equal(0, a.statistics().liveBuffers(), "live buffers after the refusals");

    a.faults().registrations().off();
    link.withoutCopy(() -> link.transfer(arena.allocate(LARGE), pooled, 4));
  }

  private static void regionLimit(Cluster cluster) {
    int region = 64 * KIB;
    int bytes = 5 * region + 17;
    Link link = cluster.link(settings -> settings.maxRegionBytes(region));
    Node a = link.a().node();
    Node b = link.b().node();
    for (Node node : List.of(a, b)) {
      node.faults()
          .afterRegistration(
              (made, _) -> cluster.guarded(() -> Check.atMost(region, made.length(), "a region")));
    }
    MemorySegment from = a.allocate(bytes + 3L).asSlice(3);
    MemorySegment into = b.allocate(bytes + 1_001L).asSlice(1_001);
    link.withoutCopy(() -> link.transfer(from, into, 1));
    link.withoutCopy(() -> link.transfer(cluster.arena().allocate(bytes), into, 2));

    RemoteRegion remote = link.share(b.worker().expose(into, Set.of(Right.READ, Right.WRITE)));
    link.a().write(Payload.fill(from.asSlice(0, bytes - 9), 3), remote, 9).done();
    Payload.verify(into.asSlice(9), 3);
    link.a().read(Payload.guard(from).asSlice(9), remote, 9).done();
    Payload.verify(from.asSlice(9), 3);
  }
}
