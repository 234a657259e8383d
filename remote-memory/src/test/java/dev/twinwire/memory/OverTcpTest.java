package dev.twinwire.memory;

import static dev.twinwire.memory.Rig.allocate;
import static dev.twinwire.memory.Rig.assertFails;
import static dev.twinwire.memory.Rig.commit;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.twinwire.Settings;
import dev.twinwire.SharedWorker;
import dev.twinwire.Twinwire;
import dev.twinwire.memory.MemoryException.Reason;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.SplittableRandom;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Over TCP no NIC answers for a client, as the simulator's does. */
class OverTcpTest {
  private static final Duration PEER_TIMEOUT = Duration.ofSeconds(1);

  private final Twinwire twinwire =
      Twinwire.open(
          Settings.builder()
              .backend("tcp")
              .keepaliveInterval(Duration.ofMillis(50))
              .peerTimeout(PEER_TIMEOUT)
              .build());
  private final MemoryServer server = MemoryServer.start(twinwire, 0, Rig.CAPACITY);
  private final MemoryClient client =
      MemoryClient.builder(twinwire, server.address()).takeOver(false).lazy(true).build();

  @AfterEach
  void close() {
    server.close();
    twinwire.close();
  }

  @Test
  void anIdleSpaceKeepsItsConnection() {
    try (Space space = client.create("s")) {
      await()
          .during(PEER_TIMEOUT.multipliedBy(2))
          .until(() -> server.statistics().connections() == 1);

      assertFails(Reason.IN_USE, "'s'", () -> client.recover("s"));
      commit(space, tx -> allocate(tx, "a", "still mine"));
      assertThat(space.version()).isOne();
    }
  }

  @Test
  void aSpaceWorksInASharedWorkersCallback() throws InterruptedException {
    SharedWorker service = twinwire.newSharedWorker();
    service.handle(
        1,
        call -> {
          try (Space space = client.create("s")) {
            commit(space, tx -> allocate(tx, "a", "from a handler"));
          }
          call.reply(call.body());
        });

    service.connect(service.listen(0).address()).call(1, MemorySegment.ofArray(new byte[0]));

    try (Space space = client.recover("s")) {
      assertThat(space.block("a").size()).isEqualTo("from a handler".length());
    }
  }

  @Test
  void aBlockIsReadIntoConfinedMemory() {
    byte[] bytes = new byte[(5 << 20) + 3];
    new SplittableRandom(1).nextBytes(bytes);
    MemorySegment stored = MemorySegment.ofArray(bytes);
    try (Space space = client.create("s")) {
      commit(space, tx -> tx.allocate("a", bytes.length).segment().copyFrom(stored));
    }
    try (Space space = client.recover("s");
        Arena arena = Arena.ofConfined()) {
      for (int length : new int[] {0, 1, 100_000, bytes.length - 7}) {
        MemorySegment into = arena.allocate(length);
        space.block("a").read(7, into);
        assertThat(into.mismatch(stored.asSlice(7, length))).isEqualTo(-1);
      }
    }
  }
}
