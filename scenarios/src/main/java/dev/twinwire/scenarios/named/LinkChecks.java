package dev.twinwire.scenarios.named;

import static dev.twinwire.scenarios.named.Units.KIB;
import static dev.twinwire.scenarios.named.Units.LARGE;
import static dev.twinwire.scenarios.named.Units.MIB;
import static dev.twinwire.scenarios.named.Units.SMALL;

import dev.twinwire.RemoteRegion;
import dev.twinwire.Right;
import dev.twinwire.Status;
import dev.twinwire.scenarios.harness.Check;
import dev.twinwire.scenarios.harness.Cluster;
import dev.twinwire.scenarios.harness.Need;
import dev.twinwire.scenarios.harness.Op;
import dev.twinwire.scenarios.harness.Payload;
import dev.twinwire.scenarios.harness.Scenario;
import dev.twinwire.scenarios.harness.Side;
import dev.twinwire.scenarios.suite.Skip;
import dev.twinwire.spi.Capability;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.List;

/** Every kind of traffic over one link, to a {@link Responder} here or on another host. */
final class LinkChecks {
  private static final Need ROOM = Need.pinnedMib(8);

  private LinkChecks() {}

  static List<Scenario> all() {
    return List.of(
        Scenario.of(
            "link-messages",
            "messages of 0 B to 1 MiB go to the far end and come back unchanged",
            LinkChecks::messages,
            ROOM),
        Scenario.of(
            "link-calls", "calls are answered, refused and timed out", LinkChecks::calls, ROOM),
        Scenario.of(
            "link-one-sided",
            "what is written to the far end's memory can be read back",
            LinkChecks::oneSided,
            ROOM),
        Scenario.of(
            "link-atomics",
            "atomics on the far end's memory add up",
            LinkChecks::atomics,
            ROOM,
            Need.of(Capability.ATOMICS)),
        Scenario.of(
            "link-reconnect",
            "an idle connection stays up, and a new one follows a close or an abort",
            LinkChecks::reconnect,
            ROOM));
  }

  private static Side connect(Cluster cluster) {
    InetSocketAddress far =
        cluster.remote().orElseGet(() -> new Responder().listen(cluster.node("responder"), 0));
    return cluster.node("checker", s -> s.keepaliveInterval(cluster.beat())).connect(far);
  }

  /** Sends a payload to the responder, and checks what comes back. */
  static void mirror(Side side, MemorySegment from, MemorySegment into, long key) {
    side.call(Responder.MIRROR, Responder.numbers(key, from.byteSize())).done();
    Op back = side.receive(key, Payload.guard(into));
    side.send(key, Payload.fill(from, key)).done();
    Check.equal(from.byteSize(), back.done().length(), "the length that came back");
    Payload.verify(into.asSlice(0, from.byteSize()), key);
  }

  static RemoteRegion scratch(Side side) {
    MemorySegment descriptor = side.call(Responder.SCRATCH, Responder.numbers()).done().body();
    return RemoteRegion.of(descriptor.toArray(ValueLayout.JAVA_BYTE));
  }

  private static void messages(Cluster cluster) {
    Side side = connect(cluster);
    MemorySegment from = side.node().allocate(MIB + 1);
    MemorySegment into = side.node().allocate(MIB + 1);
    int rounds = cluster.iterations("rounds", 3, 1);
    for (int round = 0; round < rounds; round++) {
      // Lengths around every power of two cross each packet size that a link can have.
      for (int power = 1; power <= MIB; power *= 2) {
        for (int length = power - 1; length <= power + 1; length++) {
          mirror(side, from.asSlice(0, length), into.asSlice(0, length), length + round);
        }
      }
    }
    mirror(side, Payload.blank(LARGE), Payload.blank(LARGE), 0);
  }

  private static void calls(Cluster cluster) {
    Side side = connect(cluster);
    List<Op> calls = new ArrayList<>();
    int count = cluster.iterations("calls", 200, 40);
    for (int i = 0; i < count; i++) {
      int key = i;
      int length = i % 10 == 0 ? LARGE : i % KIB;
      Op call = side.call(Responder.ECHO, Payload.of(key, length));
      calls.add(
          call.then(reply -> Check.equal(length, reply.orThrow().length(), "the echo's length")));
      call.then(reply -> Payload.verify(reply.body(), key));
    }
    calls.forEach(Op::done);
    side.call(-1, Responder.numbers()).ends(Status.REFUSED);
    side.call(Responder.MIRROR, Responder.numbers(0, Long.MAX_VALUE)).ends(Status.REMOTE_ERROR);
    side.call(Responder.IGNORE, Responder.numbers()).timeout(cluster.beat()).ends(Status.TIMED_OUT);
  }

  private static void oneSided(Cluster cluster) {
    Side side = connect(cluster);
    RemoteRegion region = scratch(side);
    MemorySegment local = side.node().allocate(MIB);
    for (int length = 1; length <= MIB; length *= 4) {
      MemorySegment block = local.asSlice(0, length);
      side.write(Payload.fill(block, length), region, MIB - length).done();
      side.read(Payload.guard(block), region, MIB - length).done();
      Payload.verify(block, length);
    }
  }

  private static void atomics(Cluster cluster) {
    Side side = connect(cluster);
    RemoteRegion region = scratch(side);
    Skip.unless(region.rights().contains(Right.ATOMIC), "the far end's device has no atomics");
    long first = side.fetchAndAdd(region, 0, 0).done().value();
    List<Op> additions = new ArrayList<>();
    for (int i = 1; i <= 100; i++) {
      additions.add(side.fetchAndAdd(region, 0, i));
    }
    additions.forEach(Op::done);
    Check.equal(
        first + 5_050, side.compareAndSwap(region, 0, first + 5_050, -7).done().value(), "the sum");
    Check.equal(-7, side.compareAndSwap(region, 0, 0, 1).done().value(), "what the swap stored");
  }

  private static void reconnect(Cluster cluster) {
    Side side = connect(cluster);
    InetSocketAddress far = side.endpoint().remoteAddress();
    cluster.runFor(cluster.beat().multipliedBy(4));
    for (int round = 0; round < 4; round++) {
      mirror(side, Payload.blank(SMALL), Payload.blank(SMALL), round);
      (round % 2 == 0 ? side.close() : side.abort()).done();
      side = side.node().connect(far);
    }
  }
}
