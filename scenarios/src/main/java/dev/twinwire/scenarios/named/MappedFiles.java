package dev.twinwire.scenarios.named;

import static dev.twinwire.scenarios.named.Units.LARGE;
import static dev.twinwire.scenarios.named.Units.SMALL;

import dev.twinwire.Exposure;
import dev.twinwire.LimitException;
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
import dev.twinwire.spi.Capability;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.Set;

/** Files that are mapped into memory, which a device cannot always pin. */
final class MappedFiles {
  private MappedFiles() {}

  static List<Scenario> all() {
    return List.of(
        Scenario.of(
            "file-to-one-endpoint",
            "a read-only file can be exposed to one endpoint, and is out of every other's reach",
            MappedFiles::toOneEndpoint,
            Need.of(Capability.MEMORY_WINDOWS)),
        Scenario.of(
            "file-unpinnable",
            "a file that cannot be pinned for writing is not blamed on the pin limit",
            MappedFiles::unpinnable),
        Scenario.of(
            "file-truncated",
            "a send from a file that was cut short loses its memory, and not its connection",
            MappedFiles::truncated));
  }

  private static void toOneEndpoint(Cluster cluster) throws IOException {
    Node owner = cluster.node("owner");
    Link chosen = cluster.node("chosen").connect(owner);
    Link other = chosen.a().node().connect(owner);
    MemorySegment file = map(cluster, open(cluster), FileChannel.MapMode.READ_ONLY);
    Exposure exposure = chosen.b().endpoint().expose(file, Set.of(Right.READ));
    RemoteRegion region = chosen.share(exposure);
    MemorySegment into = Payload.blank(LARGE);
    other.a().read(into, Keys.forAnyConnection(exposure), 0).ends(Status.PEER_FAILED);
    Payload.verifyUntouched(into);
    chosen.a().read(into, region, 0).done();
    Payload.verify(into, 1);
    owner.start("revoke", exposure::revoke).done();
    chosen.a().read(into, region, 0).ends(Status.PEER_FAILED);
  }

  private static void unpinnable(Cluster cluster) throws IOException {
    Node owner = cluster.node("owner");
    MemorySegment file = map(cluster, open(cluster), FileChannel.MapMode.READ_WRITE);
    try {
      owner.worker().expose(file, Set.of(Right.WRITE)).close();
      cluster.note("this device pins it");
    } catch (LimitException e) {
      Check.mentions("mapped file", e.getMessage(), "the refusal");
      Check.that(!String.valueOf(e.getMessage()).contains("ulimit"), "no limit is blamed in " + e);
    }
  }

  private static void truncated(Cluster cluster) throws IOException {
    Link link = cluster.link();
    MemorySegment room = link.b().node().allocate(LARGE);
    // The JVM reports the fault in another way once it has compiled the copy.
    int warmUps = cluster.count("small sends first", 20_000, 20);
    for (boolean sentBefore : List.of(false, true)) {
      FileChannel channel = open(cluster);
      MemorySegment file = map(cluster, channel, FileChannel.MapMode.READ_ONLY);
      if (sentBefore) {
        Op receive = link.b().receive(1, room);
        link.a().send(1, file).done();
        receive.done();
        for (int i = 0; i < warmUps; i++) {
          link.a().send(2, file.asSlice(LARGE - SMALL));
          link.b().receive(2, room).done();
        }
      }
      channel.truncate(SMALL);
      Op receive = link.b().receive(1, room);
      Check.mentions(
          "file cut short", link.a().send(1, file).ends(Status.MEMORY_LOST).detail(), "the cause");
      receive.ends(Status.WITHDRAWN);
      link.a().send(2, file.asSlice(LARGE - SMALL)).ends(Status.MEMORY_LOST);
      link.verifyUsable();
    }
  }

  /** Returns a file with the payload of key 1, which goes with the cluster. */
  @SuppressWarnings("MustBeClosedChecker") // The cluster owns it.
  private static FileChannel open(Cluster cluster) throws IOException {
    FileChannel channel =
        cluster.own(
            FileChannel.open(
                Files.createTempFile("twinwire", null),
                StandardOpenOption.READ,
                StandardOpenOption.WRITE,
                StandardOpenOption.DELETE_ON_CLOSE));
    Check.equal(LARGE, channel.write(Payload.of(1, LARGE).asByteBuffer()), "bytes written");
    return channel;
  }

  private static MemorySegment map(Cluster cluster, FileChannel channel, FileChannel.MapMode mode)
      throws IOException {
    return channel.map(mode, 0, LARGE, cluster.arena());
  }
}
