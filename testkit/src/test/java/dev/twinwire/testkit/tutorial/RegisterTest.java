package dev.twinwire.testkit.tutorial;

import static dev.twinwire.testkit.tutorial.Protocol.ADD;
import static dev.twinwire.testkit.tutorial.Protocol.PORT;
import static dev.twinwire.testkit.tutorial.Protocol.callUntilAnswered;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.twinwire.SharedEndpoint;
import dev.twinwire.testkit.Cluster;
import dev.twinwire.testkit.ClusterTest;
import dev.twinwire.testkit.Fault;
import dev.twinwire.testkit.Node;
import dev.twinwire.testkit.tutorial.Protocol.Entry;

/** The tutorial's test, on the correct primary. {@link TutorialTest} runs it on the others. */
class RegisterTest {
  Primary newPrimary() {
    return new Primary.Correct();
  }

  // doc:begin tutorial-test
  @ClusterTest(faults = Fault.ALL)
  void everyAdditionCountsOnce(Cluster cluster) throws InterruptedException {
    Node backup = cluster.addNode("backup");
    backup.boot(twinwire -> Backup.start(twinwire, backup.disk()));
    cluster.addNode("primary").boot(twinwire -> newPrimary().start(twinwire));
    Node client = cluster.addNode("client");
    SharedEndpoint primary = client.twinwire().newSharedWorker().reconnecting("primary", PORT);

    for (int id = 1; id <= 10; id++) {
      client.note("addition " + id);
      assertEquals(id, callUntilAnswered(primary, ADD, new Entry(id, 1)).value());
    }
    cluster.awaitCalm();
    assertEquals(10, Entry.of(primary.call(ADD, new Entry(11, 0).segment())).value());
  }

  // doc:end
}
