package dev.twinwire.docs;

import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;

import dev.twinwire.Buffer;
import dev.twinwire.RemoteRegion;
import dev.twinwire.Right;
import dev.twinwire.Settings;
import dev.twinwire.SharedClaim;
import dev.twinwire.SharedEndpoint;
import dev.twinwire.SharedExposure;
import dev.twinwire.SharedListener;
import dev.twinwire.SharedMessage;
import dev.twinwire.SharedWorker;
import dev.twinwire.Twinwire;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import org.junit.jupiter.api.Test;

/** The examples of shared workers that the README and docs/messages.md show. */
class SharedExamplesTest {
  @Test
  void firstExchangePrintsBothMessages() throws InterruptedException {
    PrintStream console = System.out;
    ByteArrayOutputStream printed = new ByteArrayOutputStream();
    System.setOut(new PrintStream(printed, true, StandardCharsets.UTF_8));
    try {
      firstExchange();
    } finally {
      System.setOut(console);
    }
    assertThat(printed.toString(StandardCharsets.UTF_8).lines())
        .containsExactly("server got ping", "client got pong");
  }

  private static void firstExchange() throws InterruptedException {
    // doc:begin first-exchange
    Settings settings = Settings.builder().backend("best").build(); // shared memory, RDMA or TCP
    try (Twinwire twinwire = Twinwire.open(settings);
        Arena arena = Arena.ofConfined()) {
      SharedWorker server = twinwire.newSharedWorker();
      SharedWorker client = twinwire.newSharedWorker();
      SharedListener listener = server.listen(0);
      MemorySegment inbox = arena.allocate(64);

      SharedEndpoint toServer = client.connect(listener.address());
      toServer.send(/* tag= */ 1, arena.allocateFrom("ping"));

      SharedMessage ping = server.receive(1, inbox);
      System.out.println("server got " + inbox.getString(0));
      ping.endpoint().send(2, arena.allocateFrom("pong"));

      toServer.withTimeout(Duration.ofSeconds(5)).receive(2, inbox);
      System.out.println("client got " + inbox.getString(0));
    } // Closes both workers, and throws if anything leaked.
    // doc:end
  }

  @Test
  void claimTellsTheLength() throws InterruptedException {
    try (Twinwire twinwire = Twinwire.open()) {
      SharedWorker worker = twinwire.newSharedWorker();
      SharedEndpoint endpoint = twinwire.newSharedWorker().connect(worker.listen(0).address());
      List<String> log = new ArrayList<>();
      // doc:begin shared-claim
      var sent = endpoint.sendAsync(/* tag= */ 0x742, MemorySegment.ofArray(new byte[70_000]));

      // At the peer: any tag from 0x700 to 0x7ff. Every claim must be received or discarded.
      SharedClaim claim = worker.claim(0x700, /* mask= */ ~0xffL);
      try (Buffer buffer = worker.allocate(claim.length())) {
        claim.receive(buffer.segment());
        log.add("got " + claim.length() + " bytes");
      }
      // doc:end
      sent.join();
      assertThat(log).containsExactly("got 70000 bytes");
    }
  }

  @Test
  void peerAddsToExposedMemory() throws InterruptedException {
    try (Twinwire twinwire = Twinwire.open()) {
      SharedWorker worker = twinwire.newSharedWorker();
      SharedEndpoint endpoint = twinwire.newSharedWorker().connect(worker.listen(0).address());
      // doc:begin shared-one-sided
      MemorySegment counters = Arena.ofAuto().allocate(JAVA_LONG, 2);
      long[] copy = new long[2];
      try (SharedExposure exposure = worker.expose(counters, EnumSet.allOf(Right.class))) {
        byte[] descriptor = exposure.descriptor();

        // At the peer, once it has those bytes:
        RemoteRegion region = RemoteRegion.of(descriptor);
        endpoint.write(MemorySegment.ofArray(new long[] {2}), region, /* regionOffset= */ 8);
        endpoint.fetchAndAdd(region, 8, /* addend= */ 5);
        endpoint.read(MemorySegment.ofArray(copy), region, 0); // Fills the whole segment.
      } // Revokes the descriptor.
      // doc:end
      assertThat(copy).containsExactly(0, 7);
    }
  }
}
