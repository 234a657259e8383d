package dev.twinwire.docs;

import static org.assertj.core.api.Assertions.assertThat;

import dev.twinwire.Buffer;
import dev.twinwire.Claim;
import dev.twinwire.Completion;
import dev.twinwire.Effect;
import dev.twinwire.Endpoint;
import dev.twinwire.Exposure;
import dev.twinwire.Inbox;
import dev.twinwire.Listener;
import dev.twinwire.RemoteRegion;
import dev.twinwire.Result;
import dev.twinwire.Right;
import dev.twinwire.Settings;
import dev.twinwire.Status;
import dev.twinwire.Twinwire;
import dev.twinwire.Worker;
import dev.twinwire.sim.Simulation;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The guide's examples, with both ends on one worker so that one thread drives them. */
class GuideExamplesTest {
  private final Simulation simulation = Simulation.create(1);
  private final Twinwire twinwire =
      Twinwire.open(simulation.addNode().backend(), Settings.defaults());
  private final List<String> log = new ArrayList<>();
  private Worker worker;
  private Endpoint endpoint;

  @BeforeEach
  void connect() {
    byte[] secret = {1, 2, 3};
    // doc:begin guide-connect
    Worker worker = twinwire.newWorker();
    Listener listener =
        worker.listen(
            0, // any free port
            incoming -> {
              if (Arrays.equals(incoming.token(), secret)) {
                incoming.accept().onFailure((peer, status, detail) -> peer.close());
              } else {
                incoming.reject("wrong token");
              }
            });

    // It takes operations at once; waiting for the connection is optional.
    Endpoint endpoint = worker.connect(listener.address(), secret, Completion.IGNORE);
    worker.await(endpoint.connectRequest()).orThrow();
    // doc:end
    this.worker = worker;
    this.endpoint = endpoint;
  }

  @AfterEach
  void close() {
    try (simulation) {
      twinwire.close();
    }
  }

  @Test
  void aMaskedReceiveTakesAMessage() {
    // doc:begin guide-send
    try (Buffer out = worker.allocate(1 << 20);
        Buffer in = worker.allocate(1 << 20)) {
      // Any tag whose high half is 7, from any peer.
      long receive =
          worker.receive(7L << 32, -1L << 32, in.segment(), 0, 1 << 20, Completion.IGNORE);
      endpoint.send(7L << 32 | 42, out.segment(), sent -> log.add("send " + sent.status()));

      Result result = worker.await(receive).orThrow();
      log.add("block " + (int) result.tag() + ", " + result.length() + " bytes");
    }
    // doc:end
    worker.await(endpoint.flush(Completion.IGNORE));
    assertThat(log).containsExactlyInAnyOrder("send done", "block 42, 1048576 bytes");
  }

  @Test
  void aClaimTellsTheLength() {
    endpoint.send(5, MemorySegment.ofArray(new byte[70_000]), Completion.IGNORE);
    // doc:begin guide-claim
    Claim claim = worker.await(worker.claim(0, Inbox.ANY_TAG, Completion.IGNORE)).claim();
    if (claim.length() > 1 << 20) {
      claim.discard(Completion.IGNORE); // Every claim must be received or discarded.
    } else {
      try (Buffer buffer = worker.allocate(claim.length())) {
        worker.await(claim.receive(buffer.segment(), 0, claim.length(), Completion.IGNORE));
      }
    }
    // doc:end
    assertThat(claim.length()).isEqualTo(70_000);
    assertThat(worker.statistics().unexpectedMessages()).isZero();
  }

  @Test
  void aCallGetsItsReply() {
    // doc:begin guide-call
    int greet = 1;
    worker.handle(
        greet,
        call -> call.reply(Arena.ofAuto().allocateFrom("hello, " + call.body().getString(0))));

    long call = endpoint.call(greet, Arena.ofAuto().allocateFrom("world"), Completion.IGNORE);
    String reply = worker.await(call).orThrow().body().getString(0);
    // doc:end
    assertThat(reply).isEqualTo("hello, world");
  }

  @Test
  void aPeerAddsToExposedMemory() {
    try (Arena arena = worker.newArena()) {
      // doc:begin guide-one-sided
      // The owner:
      MemorySegment counters = arena.allocate(ValueLayout.JAVA_LONG, 16);
      Exposure exposure = worker.expose(counters, Set.of(Right.READ, Right.ATOMIC));
      byte[] descriptor = exposure.descriptor();

      // The peer, once it has those bytes:
      RemoteRegion region = RemoteRegion.of(descriptor);
      long before = worker.await(endpoint.fetchAndAdd(region, 8, 5, Completion.IGNORE)).value();

      // The owner again. After this, no peer can touch the memory.
      worker.await(exposure.revoke(Completion.IGNORE));
      // doc:end
      assertThat(before).isZero();
      assertThat(counters.getAtIndex(ValueLayout.JAVA_LONG, 1)).isEqualTo(5);
    }
  }

  @Test
  void aReceiveTimesOut() {
    MemorySegment memory = MemorySegment.ofArray(new byte[8]);
    // doc:begin guide-deadline
    long receive = endpoint.receive(9, memory, Completion.IGNORE);
    worker.setTimeout(receive, Duration.ofSeconds(2).toNanos());
    Result result = worker.await(receive); // timed-out, effect NONE
    // doc:end
    assertThat(result.status()).isEqualTo(Status.TIMED_OUT);
    assertThat(result.effect()).isEqualTo(Effect.NONE);
  }
}
