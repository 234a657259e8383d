package com.example.twinwire;

import static com.example.twinwire.FileServer.BAD_OFFSET;
import static com.example.twinwire.FileServer.CHUNK;
import static com.example.twinwire.FileServer.READ;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.twinwire.RequestFailedException;
import dev.twinwire.SharedEndpoint;
import dev.twinwire.SharedWorker;
import dev.twinwire.micrometer.TwinwireMetrics;
import dev.twinwire.testkit.Cluster;
import dev.twinwire.testkit.ClusterTest;
import dev.twinwire.testkit.Fault;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.io.ByteArrayOutputStream;
import java.lang.foreign.MemorySegment;
import java.net.InetSocketAddress;
import java.time.Duration;

/** Each test runs on the simulator once for every seed, and ends with a leak audit. */
class FileServiceTest {
  // doc:begin file-test
  @ClusterTest(seeds = 20, faults = Fault.ALL)
  void downloadSurvivesFaults(Cluster cluster) throws Exception {
    byte[] content = new byte[2_500_000];
    cluster.random().nextBytes(content);
    MemorySegment file = MemorySegment.ofArray(content);
    cluster.addNode("server").boot(tw -> FileServer.serve(tw.newSharedWorker(), file, 7000));
    SharedWorker client = cluster.addNode("client").twinwire().newSharedWorker();

    ByteArrayOutputStream copy = new ByteArrayOutputStream();
    FileClient.download(client, "server", 7000, copy);
    assertArrayEquals(content, copy.toByteArray());
  }

  // doc:end

  @ClusterTest(seeds = 2)
  void oneCallGetsOneChunk(Cluster cluster) throws InterruptedException {
    InetSocketAddress address = serve(cluster, CHUNK + 1);
    SharedWorker worker = cluster.addNode("client").twinwire().newSharedWorker();
    // doc:begin file-call
    SharedEndpoint server = worker.connect(address).withTimeout(Duration.ofSeconds(5));
    MemorySegment first = server.call(READ, MemorySegment.ofArray(new long[] {0}));
    // doc:end
    assertEquals(CHUNK, first.byteSize());
  }

  @ClusterTest(seeds = 2)
  void badOffsetIsNotTriedAgainAndShowsInTheMeters(Cluster cluster) throws InterruptedException {
    InetSocketAddress address = serve(cluster, 10);
    SharedWorker worker = cluster.addNode("client").twinwire().newSharedWorker();
    SimpleMeterRegistry registry = new SimpleMeterRegistry();
    TwinwireMetrics.of(worker, "client").bindTo(registry);
    SharedEndpoint server = worker.connect(address);
    MemorySegment into = MemorySegment.ofArray(new byte[10]);

    var failed =
        assertThrows(RequestFailedException.class, () -> FileClient.read(server, 11, into));

    assertEquals(BAD_OFFSET, failed.errorCode());
    assertEquals(
        1,
        registry.get("twinwire.failures").tag("status", "remote-error").functionCounter().count());
  }

  private static InetSocketAddress serve(Cluster cluster, int bytes) {
    SharedWorker worker = cluster.addNode("server").twinwire().newSharedWorker();
    return FileServer.serve(worker, MemorySegment.ofArray(new byte[bytes]), 0).address();
  }
}
