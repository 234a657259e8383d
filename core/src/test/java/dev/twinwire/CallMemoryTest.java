package dev.twinwire;

import static org.assertj.core.api.Assertions.assertThat;

import dev.twinwire.sim.Profile;
import dev.twinwire.sim.Simulation;
import java.lang.foreign.MemorySegment;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The memory for calls' bodies is shared by all peers, so none may keep it or jump the queue. */
class CallMemoryTest {
  private static final int MOST = 100_000;

  private final Simulation simulation = Simulation.create(1, Profile.strict());
  private final Worker server = worker();
  private final Worker first = worker();
  private final Worker second = worker();
  private final InetSocketAddress address = server.listen(0, Incoming::accept).address();
  private final List<Call> open = new ArrayList<>();
  private final Endpoint fromFirst = first.connect(address);
  private final Endpoint fromSecond = second.connect(address);

  @BeforeEach
  void connect() {
    server.handle(0, open::add);
    run(Duration.ofSeconds(1), server, first, second);
  }

  @AfterEach
  void close() {
    try (simulation) {
      List.of(server, first, second).forEach(Worker::close);
    }
  }

  @Test
  void aCallerThatFreezesInMidCallLosesItsConnectionOnceOthersWait() {
    fromFirst.call(0, body(MOST), Completion.IGNORE);
    run(Duration.ofSeconds(30), server, second);
    assertThat(server.statistics().endpoints()).as("it holds nobody up yet").isEqualTo(2);

    fromSecond.call(0, body(1), Completion.IGNORE);
    run(Duration.ofSeconds(21), server, second);

    assertThat(open).extracting(call -> call.body().byteSize()).containsExactly(1L);
    assertThat(server.statistics().endpoints()).isEqualTo(1);
  }

  @Test
  void aSlowHandlerCostsItsCallerNothing() {
    fromFirst.call(0, body(MOST), Completion.IGNORE);
    run(Duration.ofSeconds(1), server, first, second);
    fromSecond.call(0, body(1), Completion.IGNORE);
    run(Duration.ofSeconds(30), server, first, second);

    assertThat(open).hasSize(1);
    assertThat(fromFirst.state()).isEqualTo(Endpoint.State.OPEN);
  }

  @Test
  void smallCallsDoNotOvertakeALargeOneThatWaits() {
    for (Runnable step :
        List.<Runnable>of(
            () -> fromFirst.call(0, body(1), Completion.IGNORE),
            () -> fromSecond.call(0, body(MOST), Completion.IGNORE),
            () -> fromFirst.call(0, body(2), Completion.IGNORE),
            () -> open.get(0).reply(body(0)),
            () -> open.get(1).reply(body(0)))) {
      step.run();
      run(Duration.ofSeconds(1), server, first, second);
    }
    assertThat(open)
        .extracting(call -> call.body().byteSize())
        .containsExactly(1L, (long) MOST, 2L);
  }

  private Worker worker() {
    return Twinwire.open(
            simulation.addNode().backend(), Settings.builder().maxCallBytes(MOST).build())
        .newWorker();
  }

  private void run(Duration time, Worker... workers) {
    Duration end = simulation.elapsed().plus(time);
    while (simulation.elapsed().compareTo(end) < 0) {
      if (Arrays.stream(workers).mapToInt(Worker::progress).sum() == 0) {
        simulation.advance(Duration.ofNanos(Math.min(simulation.nanosToNextEvent(), 10_000_000)));
      }
    }
  }

  private static MemorySegment body(int bytes) {
    return MemorySegment.ofArray(new byte[bytes]);
  }
}
