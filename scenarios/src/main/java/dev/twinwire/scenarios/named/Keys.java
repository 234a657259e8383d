package dev.twinwire.scenarios.named;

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
import dev.twinwire.spi.Access;
import dev.twinwire.spi.Capability;
import dev.twinwire.spi.Region;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.zip.CRC32C;

/** How far a key reaches, and how long it lives. */
final class Keys {
  private static final Set<Right> READ_WRITE = Set.of(Right.READ, Right.WRITE);

  private static final int DESCRIPTOR_CONNECTION_OFFSET = 16;

  private Keys() {}

  static List<Scenario> all() {
    return List.of(
        Scenario.of(
            "exposure-one-endpoint",
            "memory exposed to one endpoint is out of every other's reach",
            Keys::oneEndpoint,
            Need.of(Capability.MEMORY_WINDOWS)),
        Scenario.of(
            "revoke",
            "after a revocation no peer touches the memory, and one that tries loses its connection",
            Keys::revoke),
        Scenario.of(
            "revoke-and-expose-again",
            "a revoked descriptor stays dead when the same memory is exposed again",
            Keys::exposeAgain),
        Scenario.of(
            "isolation",
            "with isolation a sender's key covers just the receive, and ends with it",
            Keys::isolation,
            Need.pinnedMib(2)),
        Scenario.of(
            "least-rights",
            "cached memory is never remotely writable, and an exposure has an exact key",
            Keys::leastRights));
  }

  private static void oneEndpoint(Cluster cluster) {
    Node owner = cluster.node("owner");
    Link chosen = cluster.node("chosen").connect(owner);
    Link other = chosen.a().node().connect(owner);
    MemorySegment shared = owner.allocate(LARGE);
    Exposure exposure = chosen.b().endpoint().expose(shared, READ_WRITE);
    RemoteRegion region = chosen.share(exposure);

    chosen.a().write(Payload.of(1, LARGE), region, 0).done();
    other.a().write(Payload.of(2, LARGE), region, 0).ends(Status.REFUSED, Effect.NONE);
    other.a().write(Payload.of(2, LARGE), forAnyConnection(exposure), 0).ends(Status.PEER_FAILED);
    Payload.verify(shared, 1);
    MemorySegment readBack = Payload.blank(LARGE);
    chosen.a().read(readBack, region, 0).done();
    Payload.verify(readBack, 1);

    owner.start("revoke", exposure::revoke).done();
    chosen.a().write(Payload.of(3, LARGE), region, 0).ends(Status.PEER_FAILED);
    Payload.verify(shared, 1);
  }

  /** Edits a descriptor so that it passes the local check, and only the device can stop it. */
  static RemoteRegion forAnyConnection(Exposure exposure) {
    ByteBuffer bytes = ByteBuffer.wrap(exposure.descriptor()).order(ByteOrder.LITTLE_ENDIAN);
    int checksumOffset = bytes.capacity() - Integer.BYTES;
    bytes.putLong(DESCRIPTOR_CONNECTION_OFFSET, 0);
    CRC32C checksum = new CRC32C();
    checksum.update(bytes.array(), 0, checksumOffset);
    return RemoteRegion.of(bytes.putInt(checksumOffset, (int) checksum.getValue()).array());
  }

  private static void revoke(Cluster cluster) {
    Node owner = cluster.node("owner");
    Link writer = cluster.node("writer").connect(owner);
    Link bystander = cluster.node("bystander").connect(owner);
    MemorySegment shared = owner.allocate(LARGE);
    Exposure exposure = owner.worker().expose(shared, READ_WRITE);
    RemoteRegion region = writer.share(exposure);
    MemorySegment source = writer.a().node().payload(1, LARGE);
    List<Status> told = writer.a().watchFailures();

    List<Op> writes = new ArrayList<>();
    for (int i = 0; i < 20; i++) {
      writes.add(writer.a().write(source, region, 0));
    }
    writes.getFirst().done();
    Payload.verify(shared, 1);
    owner.start("revoke", exposure::revoke).then(_ -> Payload.guard(shared)).done();
    writer.a().write(source, region, 0).ends(Status.PEER_FAILED);
    writes.forEach(write -> write.ends(Status.DONE, Status.PEER_FAILED));
    cluster.until("the writer to be told", () -> !told.isEmpty());
    Payload.verifyUntouched(shared);

    owner.start("second revoke", exposure::revoke).done();
    bystander.verifyUsable();
  }

  private static void exposeAgain(Cluster cluster) {
    Link link = cluster.link();
    Node owner = link.b().node();
    MemorySegment shared = Payload.guard(owner.allocate(SMALL));
    Exposure first = owner.worker().expose(shared, READ_WRITE);
    RemoteRegion revoked = link.share(first);
    owner.start("revoke", first::revoke).done();
    Exposure second = owner.worker().expose(shared, READ_WRITE);
    link.a().write(Payload.of(1, SMALL), revoked, 0).ends(Status.PEER_FAILED);
    Payload.verifyUntouched(shared);
    second.close();
  }

  /** Keeps the regions that a peer could write, from now on. */
  private static List<Region> watchWritable(Node node) {
    List<Region> writable = new ArrayList<>();
    node.faults()
        .afterRegistration((region, access) -> {
          if (access.contains(Access.REMOTE_WRITE)) {
            writable.add(region);
          }
        });
    node.faults().beforeDeregistration(writable::remove);
    return writable;
  }

  private static void isolation(Cluster cluster) {
    Link link = cluster.link(settings -> settings.isolation(true).zeroCopyReceives(true));
    Node b = link.b().node();
    List<Region> writable = watchWritable(b);
    MemorySegment from = link.a().node().payload(1, LARGE);
    for (MemorySegment room :
        List.of(b.allocate(3L * LARGE), cluster.arena().allocate(3L * LARGE))) {
      Check.equal(0, writable.size(), "remotely writable regions with no transfer");
      MemorySegment into = room.asSlice(LARGE + 1, LARGE);
      Op send = link.a().send(1, from);
      link.b().awaitMessage(1);
      link.a().node().pause();
      Op receive =
          link.b()
              .receive(1, into)
              .then(_ -> Check.equal(0, writable.size(), "keys that outlive their request"));
      cluster.until("a key to be made", () -> !writable.isEmpty());
      Check.equal(LARGE, writable.stream().mapToLong(Region::length).sum(), "bytes in its reach");
      link.a().node().resume();
      link.withoutCopy(receive::done);
      send.done();
      Payload.verify(into, 1);
    }
  }

  private static void leastRights(Cluster cluster) {
    Link link = cluster.link();
    Node a = link.a().node();
    MemorySegment sink = link.b().node().allocate(LARGE);
    MemorySegment pooled = a.allocate(LARGE);
    link.verifyUsable();
    List<Region> writable = watchWritable(a);

    MemorySegment users = cluster.arena().allocate(LARGE);
    link.transfer(users, sink, 1);
    link.reversed().transfer(sink, users, 2);
    Check.atLeast(1, a.statistics().cacheEntries(), "cache entries");
    Check.equal(0, writable.size(), "remotely writable regions after implicit registrations");

    Exposure exposure = a.worker().expose(pooled.asSlice(11, 1_000), READ_WRITE);
    Check.equal(1_000, writable.stream().mapToLong(Region::length).sum(), "bytes exposed");
    a.start("revoke", exposure::revoke).done();
    Check.equal(0, writable.size(), "remotely writable regions after the revocation");
  }
}
