package dev.twinwire.scenarios.named;

import dev.twinwire.Buffer;
import dev.twinwire.Exposure;
import dev.twinwire.RemoteRegion;
import dev.twinwire.Right;
import dev.twinwire.scenarios.harness.Cluster;
import dev.twinwire.scenarios.harness.Link;
import dev.twinwire.scenarios.harness.Need;
import dev.twinwire.scenarios.harness.Node;
import dev.twinwire.scenarios.harness.Payload;
import dev.twinwire.scenarios.harness.Scenario;
import java.util.List;
import java.util.Set;

/**
 * A large buffer is freed and allocated again, and must still be registered with its own worker.
 */
final class BigBuffers {
  private static final long BYTES = 44_444_444;

  private BigBuffers() {}

  static List<Scenario> all() {
    return List.of(
        Scenario.of(
            "big-buffer-reuse",
            "44,444,444 bytes are allocated, received into and freed repeatedly, with no copy",
            BigBuffers::messages,
            Need.pinnedMib(144)),
        Scenario.of(
            "big-buffer-reuse-one-sided",
            "the same with reads, between two workers of one context that take turns",
            BigBuffers::reads,
            Need.pinnedMib(256)));
  }

  private static void messages(Cluster cluster) {
    Link link = cluster.link();
    int rounds = cluster.iterations("rounds", 3, 2);
    for (int round = 0; round < rounds; round++) {
      long key = round;
      try (Buffer from = link.a().node().worker().allocate(BYTES);
          Buffer into = link.b().node().worker().allocate(BYTES)) {
        link.withoutCopy(() -> link.transfer(from.segment(), into.segment(), key));
      }
    }
  }

  private static void reads(Cluster cluster) {
    Node first = cluster.node("first");
    Link link = first.connect(cluster.sibling("second", first));
    int rounds = cluster.iterations("rounds", 4, 2);
    for (int round = 0; round < rounds; round++) {
      read(round % 2 == 0 ? link : link.reversed(), round);
    }
  }

  private static void read(Link link, long key) {
    Node owner = link.b().node();
    try (Buffer from = owner.worker().allocate(BYTES);
        Buffer into = link.a().node().worker().allocate(BYTES)) {
      Exposure exposure =
          owner.worker().expose(Payload.fill(from.segment(), key), Set.of(Right.READ));
      RemoteRegion region = link.share(exposure);
      link.withoutCopy(() -> link.a().read(Payload.guard(into.segment()), region, 0).done());
      Payload.verify(into.segment(), key);
      owner.start("revoke", exposure::revoke).done();
    }
  }
}
