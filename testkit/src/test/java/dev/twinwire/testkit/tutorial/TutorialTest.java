package dev.twinwire.testkit.tutorial;

import static dev.twinwire.testkit.tutorial.Numbers.decode;
import static dev.twinwire.testkit.tutorial.Numbers.encode;
import static dev.twinwire.testkit.tutorial.RacyRegisterSample.connect;
import static dev.twinwire.testkit.tutorial.RegisterServer.GET;
import static dev.twinwire.testkit.tutorial.RegisterServer.SET;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.twinwire.Effect;
import dev.twinwire.RequestFailedException;
import dev.twinwire.SharedEndpoint;
import dev.twinwire.SharedWorker;
import dev.twinwire.testkit.Cluster;
import dev.twinwire.testkit.ClusterTest;
import dev.twinwire.testkit.Node;
import dev.twinwire.testkit.Runs;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;

/** The story of docs/testing.md: the race is found and repeats, and the fix holds. */
class TutorialTest {
  @Test
  void raceIsFoundAndRepeatsWithItsSeed() {
    Runs series = Runs.of(RacyRegisterSample.class, "readerSeesWhatWasSet");
    assertThat(series.failure()).hasMessageContaining("expected: <42> but was: <0>");
    Runs rerun =
        Runs.of(RacyRegisterSample.class, "readerSeesWhatWasSet", "seed=" + series.passed());
    assertThat(rerun.failure()).hasMessage(series.failure().getMessage());
  }

  @ClusterTest(seeds = 40)
  void readerSeesWhatWasSet(Cluster cluster) throws InterruptedException {
    InetSocketAddress address = startServer(cluster.addNode("server"));
    var writer = new FixedClient(connect(cluster.addNode("writer"), address));
    var reader = new FixedClient(connect(cluster.addNode("reader"), address));
    writer.set(42);
    assertEquals(42, reader.get());
  }

  // doc:begin tutorial-fault
  @ClusterTest(seeds = 20)
  void failedSetTellsWhetherItMayHaveHappened(Cluster cluster) throws InterruptedException {
    InetSocketAddress address = startServer(cluster.addNode("server"));
    Node unlucky = cluster.addNode("writer");
    var writer = new FixedClient(connect(unlucky, address));
    var reader = new FixedClient(connect(cluster.addNode("reader"), address));

    unlucky.start(
        "fault",
        () -> {
          cluster.sleep(Duration.ofNanos(cluster.random().nextInt(30_000)));
          unlucky.failConnection(0);
        });
    try {
      writer.set(42);
      assertEquals(42, reader.get());
    } catch (RequestFailedException failed) {
      assertTrue(failed.effect() == Effect.UNKNOWN || reader.get() == 0);
    }
  }

  // doc:end

  private static InetSocketAddress startServer(Node node) {
    SharedWorker worker = node.twinwire().newSharedWorker();
    serve(worker);
    return worker.listen(0).address();
  }

  // doc:begin tutorial-fix
  static void serve(SharedWorker worker) {
    AtomicLong value = new AtomicLong();
    worker.handle(GET, call -> call.reply(encode(value.get())));
    worker.handle(SET, call -> call.reply(encode(value.getAndSet(decode(call.body())))));
  }

  record FixedClient(SharedEndpoint server) {
    void set(long value) throws InterruptedException {
      server.call(SET, encode(value)); // Returns only after the server has applied it.
    }

    long get() throws InterruptedException {
      return decode(server.call(GET, encode(0)));
    }
  }

  // doc:end
}
