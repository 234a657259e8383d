package com.example.twinwire;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.twinwire.Buffer;
import dev.twinwire.RequestFailedException;
import dev.twinwire.SharedWorker;
import dev.twinwire.Status;
import dev.twinwire.testkit.Cluster;
import dev.twinwire.testkit.ClusterTest;
import java.lang.foreign.MemorySegment;
import java.util.Random;

/** Each test runs on the simulator once for every seed, and ends with a leak audit. */
class BlobStoreTest {
  @ClusterTest(seeds = 10)
  void getsTheLatestValueOfAnySize(Cluster cluster) throws InterruptedException {
    SharedWorker server = cluster.addNode("server").twinwire().newSharedWorker();
    SharedWorker worker = cluster.addNode("client").twinwire().newSharedWorker();
    try (BlobStore _ = new BlobStore(server);
        Buffer into = worker.allocate(300_000)) {
      var client = new BlobStore.Client(worker.connect(server.listen(0).address()));
      for (int size : new int[] {100, 300_000, 0, 65_536}) {
        byte[] value = new byte[size];
        new Random(size).nextBytes(value);

        client.put(7, MemorySegment.ofArray(value));

        assertArrayEquals(value, client.get(7, into.segment()).toArray(JAVA_BYTE));
      }
    }
  }

  @ClusterTest(seeds = 10)
  void saysWhyAGetFailed(Cluster cluster) throws InterruptedException {
    SharedWorker server = cluster.addNode("server").twinwire().newSharedWorker();
    SharedWorker worker = cluster.addNode("client").twinwire().newSharedWorker();
    try (BlobStore _ = new BlobStore(server)) {
      var client = new BlobStore.Client(worker.connect(server.listen(0).address()));
      MemorySegment into = MemorySegment.ofArray(new byte[10]);
      client.put(1, MemorySegment.ofArray(new byte[11]));

      var tooLong = assertThrows(RequestFailedException.class, () -> client.get(1, into));
      var missing = assertThrows(RequestFailedException.class, () -> client.get(2, into));

      assertEquals(Status.TRUNCATED, tooLong.status());
      assertEquals(BlobStore.MISSING, missing.errorCode());
    }
  }
}
