package dev.twinwire;

import static org.assertj.core.api.Assertions.assertThat;

import dev.twinwire.sim.Simulation;
import java.lang.foreign.MemorySegment;
import java.lang.reflect.Method;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class StatisticsTest {
  private final Pair pair = new Pair();

  @AfterEach
  void close() {
    pair.close();
  }

  /** Whole, eager, and by rendezvous into memory that is copied or written. */
  @ParameterizedTest
  @ValueSource(ints = {0, 8, 5000, 20_000, 100_000})
  void bytesAreCountedOnceAtEachEnd(int length) {
    try (Buffer pooled = pair.right.allocate(length)) {
      for (MemorySegment into : List.of(bytes(length), pooled.segment())) {
        Pair.Slot sent = new Pair.Slot();
        Pair.Slot received = new Pair.Slot();
        pair.toRight.send(1, bytes(length), sent);
        pair.right.receive(1, Inbox.EXACT, List.of(into), received);
        pair.await(sent);
        pair.await(received);
      }
    }
    assertThat(
            List.of(
                pair.left.statistics().bytesSent(),
                pair.toRight.statistics().bytesSent(),
                pair.right.statistics().bytesReceived(),
                pair.toLeft.statistics().bytesReceived()))
        .containsOnly(2L * length);
    assertThat(pair.left.statistics().bytesReceived()).isZero();
  }

  @Test
  void readsAndWritesCountWhereTheyStart() {
    try (Buffer memory = pair.right.allocate(100);
        Exposure exposure = pair.right.expose(memory.segment(), EnumSet.allOf(Right.class))) {
      RemoteRegion region = RemoteRegion.of(exposure.descriptor());
      Pair.Slot read = new Pair.Slot();
      pair.toRight.write(bytes(30), 0, 30, region, 0, Completion.IGNORE);
      pair.toRight.read(bytes(70), 0, 70, region, 30, read);
      pair.await(read);
    }
    assertThat(pair.toRight.statistics().toMap())
        .containsAllEntriesOf(Map.of("bytesSent", 30L, "bytesReceived", 70L));
  }

  @Test
  void callsAndQueuesShowWhileTheyWaitAndFailuresWhenTheyEnd() {
    List<Call> open = new ArrayList<>();
    pair.right.handle(1, open::add);
    long call = pair.toRight.call(1, bytes(1), Completion.IGNORE);
    pair.toRight.call(2, bytes(1), Completion.IGNORE);
    long send = pair.toRight.send(5, bytes(1 << 20), Completion.IGNORE);
    pair.toRight.receive(6, Inbox.EXACT, List.of(bytes(1)), Completion.IGNORE);
    long anySource = pair.left.receive(7, Inbox.EXACT, List.of(bytes(1)), Completion.IGNORE);
    pair.until(() ->
        open.size() == 1
            && pair.right.peek(5, Inbox.EXACT) != null
            && pair.left.statistics().failures() == 1);

    assertThat(pair.toRight.statistics().toMap())
        .containsAllEntriesOf(Map.of("pendingCalls", 1L, "queuedSends", 1L, "pendingReceives", 1L));
    assertThat(pair.left.statistics().toMap())
        .containsAllEntriesOf(Map.of("pendingCalls", 1L, "queuedSends", 1L, "pendingReceives", 2L));
    assertThat(pair.toLeft.statistics().toMap())
        .containsAllEntriesOf(Map.of("openCalls", 1L, "unexpectedMessages", 1L));
    assertThat(pair.right.statistics().openCalls()).isEqualTo(1);

    pair.left.cancel(send);
    pair.left.cancel(anySource);
    pair.left.setTimeout(call, 1);
    pair.until(() -> pair.left.statistics().failures() == 4);
    assertThat(pair.left.statistics().failuresByStatus())
        .isEqualTo(Map.of(Status.REFUSED, 1L, Status.CANCELLED, 2L, Status.TIMED_OUT, 1L));
    assertThat(pair.toRight.statistics().failuresByStatus())
        .isEqualTo(Map.of(Status.REFUSED, 1L, Status.CANCELLED, 1L, Status.TIMED_OUT, 1L));
  }

  @Test
  void workIsOutstandingUntilItCompletes() {
    Pair.Slot flushed = new Pair.Slot();
    pair.toRight.send(1, bytes(4000), Completion.IGNORE);
    pair.toRight.flush(flushed);
    assertThat(pair.toRight.statistics().outstandingWork()).isPositive();
    pair.await(flushed);
    assertThat(pair.left.statistics().outstandingWork()).isZero();
  }

  @Test
  void requestsThatNeverStartAreCountedToo() throws Exception {
    try (Simulation simulation = Simulation.create(2);
        Twinwire twinwire =
            Twinwire.open(simulation.addNode("alone").backend(), Settings.defaults())) {
      SharedWorker worker = twinwire.newSharedWorker();
      SharedEndpoint nobody = worker.reconnecting("nobody", 1);
      CompletableFuture<Void> send =
          nobody.withTimeout(Duration.ofSeconds(1)).sendAsync(1, bytes(1));
      assertThat(worker.describePending()).contains("waits to start");
      assertThat(
              List.of(worker.statistics().waitingRequests(), nobody.statistics().waitingRequests()))
          .containsOnly(1L);
      assertThat(send.handle((_, failure) -> failure).get())
          .isInstanceOf(RequestFailedException.class);
      assertThat(
              List.of(worker.statistics().waitingRequests(), nobody.statistics().waitingRequests()))
          .containsOnly(0L);
      assertThat(
              List.of(
                  worker.statistics().failuresByStatus(), nobody.statistics().failuresByStatus()))
          .containsOnly(Map.of(Status.TIMED_OUT, 1L));
    }
  }

  @Test
  void anEndpointsMapHasEveryNumberUnderTheNameOfItsMethod() {
    assertThat(pair.toRight.statistics().toMap())
        .containsOnlyKeys(numbersOf(EndpointStatistics.class));
  }

  private static List<String> numbersOf(Class<?> type) {
    return List.of(type.getMethods()).stream()
        .filter(each -> each.getReturnType() == long.class)
        .map(Method::getName)
        .toList();
  }

  private static MemorySegment bytes(int length) {
    return MemorySegment.ofArray(new byte[length]);
  }
}
