package dev.twinwire.scenarios.named;

import static dev.twinwire.scenarios.named.Units.KIB;
import static dev.twinwire.scenarios.named.Units.LARGE;
import static dev.twinwire.scenarios.named.Units.MIB;
import static dev.twinwire.scenarios.named.Units.SMALL;

import dev.twinwire.Buffer;
import dev.twinwire.Claim;
import dev.twinwire.Effect;
import dev.twinwire.Inbox;
import dev.twinwire.LeakException;
import dev.twinwire.Status;
import dev.twinwire.scenarios.harness.Check;
import dev.twinwire.scenarios.harness.Cluster;
import dev.twinwire.scenarios.harness.Link;
import dev.twinwire.scenarios.harness.Need;
import dev.twinwire.scenarios.harness.Node;
import dev.twinwire.scenarios.harness.Op;
import dev.twinwire.scenarios.harness.Payload;
import dev.twinwire.scenarios.harness.Scenario;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.ref.Reference;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.List;

/** Memory that is freed, closed or collected at a bad moment, and memory that is never freed. */
final class Lifetimes {
  private Lifetimes() {}

  static List<Scenario> all() {
    return List.of(
        Scenario.of(
            "free-in-flight",
            "a buffer or library arena freed under a transfer is not reused until that ends",
            Lifetimes::freeInFlight,
            Need.pinnedMib(2)),
        Scenario.of(
            "arena-closed-in-flight",
            "closing a user's arena under a request fails that request, and nothing else",
            Lifetimes::arenaClosed),
        Scenario.of(
            "collected-in-flight",
            "the collector leaves memory in flight alone, and takes it once the request has ended",
            Lifetimes::collected,
            Need.REAL_HOST),
        Scenario.of(
            "idle-memory-returns",
            "pool memory that stays unused goes back to the operating system",
            Lifetimes::idleMemory,
            Need.pinnedMib(32)),
        Scenario.of(
            "leak-is-an-error",
            "closing a worker names a buffer that was never freed, and frees it",
            Lifetimes::leak));
  }

  @SuppressWarnings("MustBeClosedChecker") // Closing at the wrong time is the point.
  private static void freeInFlight(Cluster cluster) {
    Link link = cluster.link();
    Node a = link.a().node();
    Buffer buffer = a.worker().allocate(LARGE);
    Arena arena = a.worker().newArena();
    Op fromBuffer = link.a().send(1, Payload.fill(buffer.segment(), 1));
    Op fromArena = link.a().send(2, Payload.fill(arena.allocate(LARGE), 2));
    Buffer sink = a.worker().allocate(LARGE);
    Op intoBuffer = link.a().receive(3, sink.segment());
    buffer.close();
    arena.close();
    sink.close();
    Check.throwing(IllegalStateException.class, "a second free", buffer::close);

    List<MemorySegment> nextOwners = new ArrayList<>();
    for (int i = 0; i < 3; i++) {
      nextOwners.add(Payload.guard(a.allocate(LARGE)));
    }
    MemorySegment into = link.b().node().allocate(LARGE);
    for (int tag = 1; tag <= 2; tag++) {
      link.b().receive(tag, into).done();
      Payload.verify(into, tag);
    }
    link.b().send(3, into).done();
    List.of(fromBuffer, fromArena, intoBuffer).forEach(Op::done);
    nextOwners.forEach(Payload::verifyUntouched);
    Check.equal(nextOwners.size(), a.statistics().liveBuffers(), "live buffers");
  }

  private static void arenaClosed(Cluster cluster) {
    Link link = cluster.link();
    for (int bytes : new int[] {SMALL, LARGE}) {
      Op receive;
      try (Arena arena = Arena.ofConfined()) {
        receive = link.b().receive(1, arena.allocate(bytes));
      }
      MemorySegment nextOwner = Payload.guard(cluster.arena().allocate(bytes));
      link.a().send(1, Payload.of(1, bytes)).ends(Status.DONE, Status.WITHDRAWN);
      receive.ends(Status.MEMORY_LOST);
      Payload.verifyUntouched(nextOwner);
    }

    Op send;
    try (Arena arena = Arena.ofConfined()) {
      send = link.a().send(2, Payload.fill(arena.allocate(LARGE), 2));
    }
    Claim claim = link.b().claim(2).done().claim();
    MemorySegment into = link.b().node().allocate(LARGE);
    link.b()
        .node()
        .start("claim", done -> claim.receive(into, 0, LARGE, done))
        .ends(Status.WITHDRAWN);
    send.ends(Status.MEMORY_LOST);
    link.verifyUsable();
  }

  private static void collected(Cluster cluster) {
    Link link = cluster.link();
    List<Reference<Object>> watched = new ArrayList<>();
    Op send = sendFromAutomaticArena(link, watched);
    link.b().awaitMessage(1);
    System.gc();
    Check.that(!watched.getFirst().refersTo(null), "memory in flight stays alive");

    MemorySegment into = link.b().node().allocate(LARGE);
    link.b().receive(1, into).done();
    send.done();
    Payload.verify(into, 1);
    Node a = link.a().node();
    Check.atLeast(1, a.statistics().cacheMisses(), "registrations of the arena");
    cluster.until(
        "the arena to be collected, and its registration to be swept",
        () -> {
          System.gc();
          cluster.linger();
          return watched.getFirst().refersTo(null) && a.statistics().cacheEntries() == 0;
        });
  }

  /** A method of its own, so that no local variable of the caller keeps the memory alive. */
  private static Op sendFromAutomaticArena(Link link, List<Reference<Object>> watched) {
    MemorySegment memory = Payload.fill(Arena.ofAuto().allocate(LARGE), 1);
    watched.add(new WeakReference<>(memory.scope()));
    return link.a().send(1, memory);
  }

  private static void idleMemory(Cluster cluster) {
    Node node = cluster.node("a");
    long before = node.faults().mappedBytes();
    List<Buffer> buffers = new ArrayList<>();
    for (int i = 0; i < 256; i++) {
      buffers.add(node.worker().allocate(64 * KIB));
    }
    Check.atLeast(before + 16 * MIB, node.faults().mappedBytes(), "bytes mapped");
    buffers.forEach(Buffer::close);
    cluster.until("idle slabs to go", () -> node.faults().mappedBytes() <= before + 2 * MIB);
  }

  @SuppressWarnings("MustBeClosedChecker") // The leak is the point.
  private static void leak(Cluster cluster) {
    Node node = cluster.node("a");
    Payload.fill(node.worker().allocate(12_345).segment(), 1);
    Op pending = node.receive(1, Inbox.EXACT, Payload.blank(SMALL));
    LeakException leak = Check.throwing(LeakException.class, "the close", node::close);
    Check.mentions("buffer", leak.getMessage(), "the audit");
    Check.mentions("12345", String.valueOf(leak.getMessage()).replace(",", ""), "the audit");
    pending.ends(Status.CLOSED, Effect.NONE);
  }
}
