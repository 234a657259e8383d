package dev.twinwire.scenarios.named;

import static dev.twinwire.scenarios.named.Units.MIB;

import dev.twinwire.RemoteRegion;
import dev.twinwire.Result;
import dev.twinwire.Right;
import dev.twinwire.Status;
import dev.twinwire.scenarios.harness.Check;
import dev.twinwire.scenarios.harness.Cluster;
import dev.twinwire.scenarios.harness.Link;
import dev.twinwire.scenarios.harness.Need;
import dev.twinwire.scenarios.harness.Node;
import dev.twinwire.scenarios.harness.Payload;
import dev.twinwire.scenarios.harness.Scenario;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.SplittableRandom;

/**
 * A storage client's load: ten lanes each write a block of their own part of the server's memory,
 * read it back and compare, until the connection is closed under them.
 */
final class IoDemo {
  private static final int WINDOW = 10;
  private static final int SHORTEST = 128;
  private static final int LONGEST = 4 * MIB;

  private final Link link;
  private final RemoteRegion disk;
  private final SplittableRandom random = new SplittableRandom(1);
  private final List<MemorySegment> lanes = new ArrayList<>();
  private int blocks;
  private int completed;
  private int interrupted;
  private long bytesMoved;
  private boolean closing;

  private IoDemo(Cluster cluster) {
    link = cluster.node("client").connect(cluster.node("server"));
    Node server = link.b().node();
    MemorySegment memory = server.allocate((long) WINDOW * LONGEST);
    disk = link.share(server.worker().expose(memory, Set.of(Right.READ, Right.WRITE)));
    for (int lane = 0; lane < WINDOW; lane++) {
      lanes.add(
          lane % 5 == 4 ? cluster.arena().allocate(LONGEST) : link.a().node().allocate(LONGEST));
    }
  }

  static List<Scenario> all() {
    return List.of(
        Scenario.of(
            "io-demo",
            "verified reads and writes of 128 B to 4 MiB, ten at a time, closed by force",
            cluster -> new IoDemo(cluster).run(cluster),
            Need.pinnedMib(192)));
  }

  private void run(Cluster cluster) {
    int operations = cluster.iterations("operations", 1_000, 80);
    for (int lane = 0; lane < WINDOW; lane++) {
      write(lane);
    }
    while (completed < operations) {
      int before = completed;
      cluster.until("the next read or write", () -> completed > before);
    }
    Check.equal(WINDOW, link.a().node().statistics().liveRequests(), "requests in flight");
    closing = true;
    link.a().abort().done();
    cluster.until("every lane to stop", () -> interrupted == WINDOW);
    link.b().awaitClosed();
    cluster.linger();
    lanes.forEach(Payload::verifyUntouched);
    cluster.note(bytesMoved / MIB + " MiB");
  }

  /** Both extremes come first; after that every power of two is equally likely. */
  private int nextLength() {
    return switch (blocks++) {
      case 0 -> LONGEST;
      case 1 -> SHORTEST;
      default -> {
        int power = SHORTEST << random.nextInt(15);
        yield power + random.nextInt(power + 1);
      }
    };
  }

  private void write(int lane) {
    MemorySegment block = lanes.get(lane).asSlice(0, nextLength());
    long key = blocks;
    long offset = (long) lane * LONGEST + random.nextLong(LONGEST - block.byteSize() + 1);
    link.a()
        .write(Payload.fill(block, key), disk, offset)
        .then(result -> proceed(lane, result, () -> read(lane, block, offset, key)));
  }

  private void read(int lane, MemorySegment block, long offset, long key) {
    Runnable next =
        () -> {
          Payload.verify(block, key);
          write(lane);
        };
    link.a().read(Payload.guard(block), disk, offset).then(result -> proceed(lane, result, next));
  }

  private void proceed(int lane, Result result, Runnable next) {
    if (closing) {
      Check.that(result.isDone() || result.status().equals(Status.CLOSED), "it ends as closed");
      Payload.guard(lanes.get(lane));
      interrupted++;
    } else {
      bytesMoved += result.orThrow().length();
      completed++;
      next.run();
    }
  }
}
