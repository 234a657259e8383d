package dev.twinwire.scenarios.memory;

import dev.twinwire.Twinwire;
import dev.twinwire.memory.MemoryClient;
import dev.twinwire.memory.MemoryServer;
import dev.twinwire.memory.ServerStatistics;
import dev.twinwire.memory.Space;
import dev.twinwire.memory.Transaction;
import dev.twinwire.scenarios.harness.Check;
import dev.twinwire.scenarios.harness.Cluster;
import java.lang.foreign.ValueLayout;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Recovers a space as it grows past each boundary of a page. */
final class RecoveryPaging {
  private static final String SPACE = "paging";

  /** The entries in a full page of a listing. The count of pages is checked against it. */
  private static final int PAGE = 1024;

  /** Enough to pin the blocks of the largest count. */
  private static final long AMPLE_PIN_BYTES = 8 << 20;

  private final MemoryServer server;
  private final MemoryClient eager;
  private final MemoryClient lazy;
  private volatile @Nullable Space watched;
  private long keys;

  private RecoveryPaging(MemoryServer server, Twinwire context) {
    this.server = server;
    this.eager = MemoryClient.of(context, server.address());
    this.lazy = MemoryClient.builder(context, server.address()).lazy(true).build();
  }

  static void run(Cluster cluster) {
    Twinwire context = MemoryScenarios.context(cluster, "client");
    MemoryServer server =
        cluster.own(MemoryServer.start(MemoryScenarios.context(cluster, "server"), 0, 64 << 20));
    int most =
        cluster.count(
            "tags", context.host().pinLimitBytes() < AMPLE_PIN_BYTES ? 5_000 : 100_000, 2_100);
    RecoveryPaging paging = new RecoveryPaging(server, context);

    // Virtual time stands still while a thread computes, so far less of it passes.
    Duration interval = cluster.beat().dividedBy(cluster.simulation().isPresent() ? 250 : 10);
    Onlooker onlooker = new Onlooker(context.host(), interval, paging::statistics);
    try {
      paging.recoverEach(List.of(0, 1, PAGE - 1, PAGE, PAGE + 1, 2 * PAGE, most));
    } finally {
      onlooker.stop(cluster);
    }
    onlooker.verify();
    cluster.note("keys: " + paging.keys);
  }

  private void recoverEach(List<Integer> counts) {
    Space space = eager.create(SPACE);
    try {
      for (int count : counts) {
        grow(space, count);
        space.close();
        long pages = eager.statistics().pages();
        space = eager.recover(SPACE);
        Check.equal(
            Math.max(1, Math.ceilDiv(count, PAGE)),
            eager.statistics().pages() - pages,
            "pages for " + count + " tags");
        verify(space, count);
      }
    } finally {
      space.close();
    }
    // Lists with the space already open, so that its worker's counters are read meanwhile too.
    try (Space unlisted = lazy.recover(SPACE)) {
      watched = unlisted;
      Check.equal(counts.getLast().longValue(), unlisted.blocks().size(), "blocks listed");
    }
  }

  private void grow(Space space, int count) {
    watched = space;
    try (Transaction tx = space.begin()) {
      for (int i = space.blocks().size(); i < count; i++) {
        tx.allocate(tag(i), Long.BYTES).segment().set(ValueLayout.JAVA_LONG, 0, content(i));
      }
      tx.commit();
    }
  }

  private void verify(Space space, int count) {
    long calls = eager.statistics().calls();
    Check.equal(count, space.blocks().size(), "blocks recovered");
    for (int i = 0; i < count; i++) {
      Check.equal(
          content(i),
          space.block(tag(i), Long.BYTES).segment().get(ValueLayout.JAVA_LONG, 0),
          "a block's content");
    }
    Check.equal(calls, eager.statistics().calls(), "requests, once recovery had loaded everything");
    keys = server.statistics().keys();
    Check.atMost(32, keys, "keys for " + count + " tags");
  }

  /** Returns counters that only ever grow. */
  private long[] statistics() {
    Space space = watched;
    if (space != null) {
      Check.atLeast(1, space.workerStatistics().messagesSent(), "messages of an open space");
    }
    ServerStatistics served = server.statistics();
    Check.atMost(served.capacityBytes(), served.usedBytes(), "bytes in use");
    return new long[] {
      served.blocks(),
      served.commits(),
      server.workerStatistics().messagesReceived(),
      eager.statistics().pages(),
      eager.statistics().bytesRead()
    };
  }

  private static String tag(int index) {
    return "tag-" + index;
  }

  private static long content(int index) {
    return (index + 1) * 0x9E37_79B9_7F4A_7C15L;
  }
}
