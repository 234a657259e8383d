package dev.twinwire;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.twinwire.sim.Simulation;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class SharedEdgesTest {
  private final Simulation simulation = Simulation.create(1);
  private final Twinwire twinwire =
      Twinwire.open(simulation.addNode().backend(), Settings.defaults());
  private final SharedWorker server = twinwire.newSharedWorker();
  private final SharedWorker client = twinwire.newSharedWorker();
  private final MemorySegment memory = MemorySegment.ofArray(new byte[8]);

  @AfterEach
  void close() {
    try (simulation) {
      twinwire.close();
    }
  }

  @Test
  void aFailureHandlerSetThroughASurvivingMessageIsTold() throws InterruptedException {
    try (SharedEndpoint endpoint = client.connect(server.listen(0).address())) {
      endpoint.send(1, memory);
    }
    simulation.advance(Duration.ofSeconds(5));
    List<Status> told = new CopyOnWriteArrayList<>();
    server.receive(1, memory).endpoint().onFailure((_, status, _) -> told.add(status));
    simulation.advance(Duration.ofSeconds(1));

    assertThat(told).containsExactly(Status.PEER_CLOSED);
  }

  @Test
  void aCallbackCannotReplyFromMemoryConfinedToItself() throws InterruptedException {
    server.handle(
        0,
        call -> {
          try (Arena arena = Arena.ofConfined()) {
            call.reply(arena.allocate(8));
          }
        });
    SharedEndpoint endpoint = client.connect(server.listen(0).address());

    assertThatThrownBy(() -> endpoint.call(0, memory)).hasMessageContaining("WrongThreadException");
  }

  @Test
  void anErrorFromOneWorkersCallbackDoesNotLeaveAnythingOpen() {
    twinwire
        .newWorker()
        .receive(
            1,
            memory,
            _ -> {
              throw new AssertionError("from a callback");
            });
    twinwire.newWorker();

    assertThatThrownBy(twinwire::close).hasMessage("from a callback");
    assertThat(twinwire.pinnedBytes()).isZero();
  }
}
