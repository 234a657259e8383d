package dev.twinwire.testkit.tutorial;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.twinwire.SharedEndpoint;
import dev.twinwire.SharedWorker;
import dev.twinwire.testkit.Cluster;
import dev.twinwire.testkit.ClusterTest;
import dev.twinwire.testkit.Node;
import java.net.InetSocketAddress;

/** The tutorial's failing test, which {@link TutorialTest} runs and expects to fail. */
final class RacyRegisterSample {
  // doc:begin tutorial-test
  @ClusterTest(seeds = 100)
  void readerSeesWhatWasSet(Cluster cluster) throws InterruptedException {
    Node node = cluster.addNode("server");
    SharedWorker worker = node.twinwire().newSharedWorker();
    node.startDaemon("updates", new RegisterServer(worker)::applyUpdates);
    InetSocketAddress address = worker.listen(0).address();

    var writer = new RegisterClient(connect(cluster.addNode("writer"), address));
    var reader = new RegisterClient(connect(cluster.addNode("reader"), address));
    writer.set(42);
    assertEquals(42, reader.get());
  }

  static SharedEndpoint connect(Node node, InetSocketAddress address) throws InterruptedException {
    return node.twinwire().newSharedWorker().connect(address);
  }

  // doc:end
}
