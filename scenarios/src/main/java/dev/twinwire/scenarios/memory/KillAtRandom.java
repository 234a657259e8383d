package dev.twinwire.scenarios.memory;

import dev.twinwire.memory.MemoryClient;
import dev.twinwire.memory.MemoryServer;
import dev.twinwire.memory.Space;
import dev.twinwire.scenarios.harness.Check;
import dev.twinwire.scenarios.harness.Cluster;
import dev.twinwire.scenarios.harness.Node;
import dev.twinwire.scenarios.harness.Peer;
import dev.twinwire.scenarios.harness.Program;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;
import java.util.SplittableRandom;

/** A process that does nothing but commit is killed, again and again. */
public final class KillAtRandom implements Program {
  private static final int COMMITS_TO_TIME = 4;

  /** Creates the program, in the process that is to be killed. */
  public KillAtRandom() {}

  @Override
  public String start(Node node, List<String> arguments) {
    InetSocketAddress server =
        new InetSocketAddress(
            InetAddress.ofLiteral(arguments.get(0)), Integer.parseInt(arguments.get(1)));
    node.context()
        .host()
        .startThread(
            "committer",
            () -> {
              try (Space space = MemoryClient.of(node.context(), server).recover(History.SPACE)) {
                while (true) {
                  History.commitNext(space);
                }
              }
            });
    return "committing";
  }

  static void run(Cluster cluster) {
    MemoryServer server =
        cluster.own(MemoryServer.start(MemoryScenarios.context(cluster, "server"), 0, 16 << 20));
    MemoryClient client =
        MemoryClient.of(MemoryScenarios.context(cluster, "heir"), server.address());
    client.create(History.SPACE).close();
    History history = new History();
    SplittableRandom random = new SplittableRandom();

    for (int kills = cluster.iterations("kills", 8, 2); kills > 0; kills--) {
      long applied = killCommitter(cluster, server, random);
      try (Space space = client.recover(History.SPACE)) {
        Check.atLeast(applied, space.version(), "the version, after that many commits were seen");
        history.verify(space);
      }
    }
    cluster.note(server.statistics().abandonedCommits() + " of them with a commit half staged");
    client.recover(History.SPACE).destroy();
    Check.equal(0, server.statistics().usedBytes(), "bytes that the dead have left on the server");
  }

  /** Kills within the time of two commits, and returns how many had been applied before. */
  private static long killCommitter(Cluster cluster, MemoryServer server, SplittableRandom random) {
    long before = server.statistics().commits();
    InetSocketAddress address = server.address();
    Peer committer =
        cluster.launch(
            KillAtRandom.class,
            address.getAddress().getHostAddress(),
            Integer.toString(address.getPort()));
    try {
      cluster.until("the first commits", () -> server.statistics().commits() >= before + 2);
      long start = cluster.nanoTime();
      long timedFrom = server.statistics().commits();
      cluster.until(
          "more commits", () -> server.statistics().commits() >= timedFrom + COMMITS_TO_TIME);
      cluster.runFor(
          Duration.ofNanos(
              random.nextLong(1 + 2 * (cluster.nanoTime() - start) / COMMITS_TO_TIME)));
      return server.statistics().commits();
    } finally {
      committer.kill();
    }
  }
}
