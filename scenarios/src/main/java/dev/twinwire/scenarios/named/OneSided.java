package dev.twinwire.scenarios.named;

import static dev.twinwire.scenarios.named.Units.KIB;
import static dev.twinwire.scenarios.named.Units.LARGE;
import static dev.twinwire.scenarios.named.Units.SMALL;

import dev.twinwire.Effect;
import dev.twinwire.Exposure;
import dev.twinwire.RemoteRegion;
import dev.twinwire.Right;
import dev.twinwire.Status;
import dev.twinwire.scenarios.harness.Check;
import dev.twinwire.scenarios.harness.Cluster;
import dev.twinwire.scenarios.harness.Link;
import dev.twinwire.scenarios.harness.Need;
import dev.twinwire.scenarios.harness.Node;
import dev.twinwire.scenarios.harness.Op;
import dev.twinwire.scenarios.harness.Payload;
import dev.twinwire.scenarios.harness.Scenario;
import dev.twinwire.scenarios.harness.Side;
import dev.twinwire.sim.faults.FaultyBackend;
import dev.twinwire.spi.Capability;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;

/** Reads, writes and atomics on a peer's exposed memory. */
final class OneSided {
  private static final Set<Right> READ_WRITE = Set.of(Right.READ, Right.WRITE);

  private OneSided() {}

  static List<Scenario> all() {
    return List.of(
        Scenario.of(
            "read-write",
            "reads and writes of any length touch exactly their range, from any kind of memory",
            OneSided::readWrite,
            Need.pinnedMib(2)),
        Scenario.of(
            "write-order",
            "writes land in order, and a message never overtakes one",
            OneSided::order),
        Scenario.of(
            "atomics",
            "two peers add and swap on one number, and no update is lost",
            OneSided::atomics,
            Need.of(Capability.ATOMICS)),
        Scenario.of(
            "local-checks",
            "a slip in bounds, rights or peer is caught here and does not cost the connection",
            OneSided::localChecks),
        Scenario.of(
            "missing-capabilities",
            "a device without atomics, windows or shared queues says so, and does the rest",
            OneSided::missingCapabilities));
  }

  private static void readWrite(Cluster cluster) {
    int room = LARGE + 16;
    Link link = cluster.link(settings -> settings.chunkBytes(16 * KIB));
    Node b = link.b().node();
    List<MemorySegment> locals =
        List.of(
            link.a().node().allocate(room), cluster.arena().allocate(room), Payload.blank(room));
    long key = 0;
    for (MemorySegment shared : List.of(b.allocate(room), cluster.arena().allocate(room))) {
      RemoteRegion region = link.share(b.worker().expose(shared, READ_WRITE));
      Check.equal(room, region.length(), "the region's length");
      Check.equal(READ_WRITE, region.rights(), "the region's rights");
      for (MemorySegment local : locals) {
        for (int length : new int[] {0, 1, SMALL, 8 * KIB + 1, 16 * KIB, LARGE}) {
          Payload.guard(shared);
          link.a().write(Payload.fill(local.asSlice(3, length), ++key), region, 7).done();
          verifyOnly(shared, 7, length, key);
          link.a().read(Payload.guard(local).asSlice(5, length), region, 7).done();
          verifyOnly(local, 5, length, key);
        }
      }
    }
  }

  private static void verifyOnly(MemorySegment memory, long offset, long length, long key) {
    Payload.verifyUntouched(memory, 0, offset);
    Payload.verify(memory.asSlice(offset, length), key);
    Payload.verifyUntouched(memory, offset + length, memory.byteSize());
  }

  private static void order(Cluster cluster) {
    Link link = cluster.link(settings -> settings.chunkBytes(16 * KIB));
    MemorySegment shared = link.b().node().allocate(LARGE);
    RemoteRegion region = link.share(link.b().node().worker().expose(shared, READ_WRITE));
    MemorySegment pooled = link.a().node().allocate(LARGE / 2);
    int rounds = cluster.iterations("rounds", 20, 4);
    for (int round = 0; round < rounds; round++) {
      long key = 3L * round;
      Op signal =
          link.b()
              .discard(1)
              .then(_ -> {
                Payload.verify(shared.asSlice(0, 8), key + 2);
                Payload.verify(shared.asSlice(8, LARGE / 2 - 8), key + 1, 8);
                Payload.verify(shared.asSlice(LARGE / 2), key, LARGE / 2);
              });
      // Copied, zero-copy and inline, so that each would be quicker than the one before it.
      List.of(
              link.a().write(Payload.of(key, LARGE), region, 0),
              link.a().write(Payload.fill(pooled, key + 1), region, 0),
              link.a().write(Payload.of(key + 2, 8), region, 0),
              link.a().send(1, Payload.blank(0)),
              signal)
          .forEach(Op::done);
    }
  }

  private static void atomics(Cluster cluster) {
    Node owner = cluster.node("owner");
    List<Link> links = List.of(cluster.node("x").connect(owner), cluster.node("y").connect(owner));
    MemorySegment numbers = owner.allocate(3L * Long.BYTES).fill((byte) 0);
    Exposure exposure = owner.worker().expose(numbers, Set.of(Right.ATOMIC));
    RemoteRegion region = links.getFirst().share(exposure);

    int adds = cluster.iterations("additions", 2_000, 100);
    List<Op> ops = new ArrayList<>();
    for (int i = 0; i < adds; i++) {
      ops.add(links.get(i % 2).a().fetchAndAdd(region, 8, 3));
    }
    long[] found = ops.stream().mapToLong(op -> op.done().value()).sorted().toArray();
    for (int i = 0; i < adds; i++) {
      Check.equal(3L * i, found[i], "the value that one addition found");
    }

    Op x = links.get(0).a().compareAndSwap(region, 16, 0, Long.MIN_VALUE);
    Op y = links.get(1).a().compareAndSwap(region, 16, 0, -2);
    long winner = x.done().value() == 0 ? Long.MIN_VALUE : -2;
    Check.equal(winner, x.done().value() + y.done().value(), "what the loser of the swap found");
    Check.equal(
        List.of(0L, 3L * adds, winner),
        Arrays.stream(numbers.toArray(ValueLayout.JAVA_LONG)).boxed().toList(),
        "the numbers");
    Side side = links.getFirst().a();
    Check.throwing(
        IllegalArgumentException.class,
        "a misaligned atomic",
        () -> side.fetchAndAdd(region, 4, 1));
    Check.throwing(
        IndexOutOfBoundsException.class,
        "an atomic past the end",
        () -> side.fetchAndAdd(region, 24, 1));
  }

  private static void localChecks(Cluster cluster) {
    Link link = cluster.link();
    Side a = link.a();
    MemorySegment shared = Payload.guard(link.b().node().allocate(KIB));
    Exposure exposure = link.b().node().worker().expose(shared, Set.of(Right.READ));
    RemoteRegion region = link.share(exposure);
    MemorySegment local = Payload.of(1, SMALL);

    Check.throwing(IllegalArgumentException.class, "a write", () -> a.write(local, region, 0));
    Check.throwing(IllegalArgumentException.class, "an atomic", () -> a.fetchAndAdd(region, 0, 1));
    for (long offset : new long[] {-1, KIB - SMALL + 1, Long.MAX_VALUE}) {
      Check.throwing(
          IndexOutOfBoundsException.class,
          "a read at " + offset,
          () -> a.read(local, region, offset));
    }
    byte[] damaged = exposure.descriptor();
    damaged[damaged.length / 2] ^= 1;
    Check.throwing(
        IllegalArgumentException.class, "a damaged descriptor", () -> RemoteRegion.of(damaged));

    Link other = a.node().connect(cluster.node("c"));
    other.a().read(local, region, 0).ends(Status.REFUSED, Effect.NONE);
    Payload.verify(local, 1);
    Payload.verifyUntouched(shared);
    a.read(local, region, 0).done();
    Payload.verifyUntouched(local);
    other.verifyUsable();
  }

  private static void missingCapabilities(Cluster cluster) {
    Consumer<FaultyBackend> plain = faults -> List.of(Capability.values()).forEach(faults::remove);
    Link link = cluster.node("a").connect(cluster.node("b", settings -> settings, plain));
    Node b = link.b().node();
    MemorySegment shared = b.allocate(LARGE);
    Check.throwing(
        UnsupportedOperationException.class,
        "exposing for atomics",
        () -> b.worker().expose(shared, Set.of(Right.ATOMIC)));
    Check.throwing(
        UnsupportedOperationException.class,
        "exposing to one endpoint",
        () -> link.b().endpoint().expose(shared, READ_WRITE));
    link.a()
        .write(Payload.of(1, LARGE), link.share(b.worker().expose(shared, READ_WRITE)), 0)
        .done();
    Payload.verify(shared, 1);
    link.verifyUsable();
  }
}
