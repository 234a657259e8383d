package com.example.twinwire;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import com.example.twinwire.KeyValueStore.Client;
import dev.twinwire.RequestFailedException;
import dev.twinwire.testkit.Cluster;
import dev.twinwire.testkit.ClusterTest;
import dev.twinwire.testkit.Node;
import java.net.InetSocketAddress;
import java.util.Optional;

/** Each test runs on the simulator once for every seed, and ends with a leak audit. */
class KeyValueStoreTest {
  @ClusterTest(seeds = 20)
  void everyClientGetsWhatWasPut(Cluster cluster) throws InterruptedException {
    InetSocketAddress address = serve(cluster.addNode("server"));
    Client writer = connect(cluster.addNode("writer"), address);
    Client reader = connect(cluster.addNode("reader"), address);

    assertEquals(Optional.empty(), reader.get("clé"));
    writer.put("clé", "");
    assertEquals(Optional.of(""), reader.get("clé"));
    writer.put("clé", "long ".repeat(20_000));
    assertEquals(Optional.of("long ".repeat(20_000)), reader.get("clé"));
  }

  @ClusterTest(seeds = 20)
  void partitionFailsOnlyTheClientThatIsCutOff(Cluster cluster) throws InterruptedException {
    Node server = cluster.addNode("server");
    Node island = cluster.addNode("island");
    InetSocketAddress address = serve(server);
    Client cutOff = connect(island, address);
    Client reader = connect(cluster.addNode("reader"), address);
    cutOff.put("colour", "teal");

    cluster.partition(island, server);

    assertThrows(RequestFailedException.class, () -> cutOff.put("colour", "red"));
    assertEquals(Optional.of("teal"), reader.get("colour"));
  }

  private static InetSocketAddress serve(Node node) {
    return KeyValueStore.serve(node.twinwire().newSharedWorker());
  }

  private static Client connect(Node node, InetSocketAddress address) throws InterruptedException {
    return Client.connect(node.twinwire().newSharedWorker(), address);
  }
}
