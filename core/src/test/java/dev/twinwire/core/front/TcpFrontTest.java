package dev.twinwire.core.front;

import static dev.twinwire.core.front.Pair.LARGE;
import static dev.twinwire.core.front.Pair.assertSame;
import static dev.twinwire.core.front.Pair.bytes;
import static dev.twinwire.core.front.Pair.failure;
import static dev.twinwire.core.front.Pair.random;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.twinwire.Buffer;
import dev.twinwire.Inbox;
import dev.twinwire.LimitException;
import dev.twinwire.Right;
import dev.twinwire.Settings;
import dev.twinwire.Status;
import dev.twinwire.Twinwire;
import dev.twinwire.Worker;
import dev.twinwire.spi.Host;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.ref.WeakReference;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** The front with real threads, over TCP on loopback. */
@Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class TcpFrontTest {
  @Nested
  class Operations extends OperationsContract {
    Operations() {
      super(TcpFrontTest::run);
    }
  }

  @Nested
  class Service extends ServiceContract {
    Service() {
      super(TcpFrontTest::run);
    }
  }

  @Nested
  class Endings extends EndingContract {
    Endings() {
      super(TcpFrontTest::run);
    }
  }

  @Nested
  class Reconnecting extends ReconnectingContract {
    Reconnecting() {
      super(TcpFrontTest::run);
    }
  }

  @Test
  void reconnectingEndpointTakesAHostName() throws Exception {
    run(
        Settings.defaults(),
        p -> {
          p.server.handle(1, call -> call.reply(call.body()));
          var endpoint = p.client.reconnecting("localhost", p.listener.address().getPort());
          assertSame(endpoint.call(1, random(8)), random(8));
        });
  }

  @Test
  void backlogOfSlowHandlersLongerThanThePeerTimeoutCostsNoConnection() throws Exception {
    run(
        Settings.builder()
            .peerTimeout(Duration.ofSeconds(1))
            .keepaliveInterval(Duration.ofMillis(100))
            .build(),
        p -> {
          p.server.handle(
              1,
              call -> {
                p.twinwire.host().park(50_000_000, () -> "its work");
                call.reply(call.body());
              });
          List<CompletableFuture<MemorySegment>> calls = new ArrayList<>();
          for (int i = 0; i < 60; i++) {
            calls.add(p.toServer.callAsync(1, Pair.bytes(8)));
          }
          assertThat(calls).allSatisfy(call -> assertThat(call.get().byteSize()).isEqualTo(8));
        });
  }

  @Test
  void thousandVirtualThreadsCallAtOnce() throws Exception {
    run(
        Settings.defaults(),
        p -> {
          p.server.handle(1, call -> call.reply(call.body()));
          List<Future<MemorySegment>> replies = new ArrayList<>();
          try (ExecutorService threads = Executors.newVirtualThreadPerTaskExecutor()) {
            for (int i = 0; i < 1000; i++) {
              int length = i;
              replies.add(
                  threads.submit(() -> {
                    try (Arena arena = Arena.ofConfined()) {
                      return p.toServer.call(1, arena.allocate(length).copyFrom(random(length)));
                    }
                  }));
            }
          }
          for (int i = 0; i < 1000; i++) {
            assertSame(replies.get(i).get(), random(i));
          }
        });
  }

  @Test
  void closeInTheMidstOfTrafficEndsEveryFuture() throws Exception {
    for (int round = 0; round < 10; round++) {
      run(
          Settings.defaults(),
          p -> {
            p.server.handle(1, call -> call.reply(call.body()));
            AtomicInteger calls = new AtomicInteger();
            List<CompletableFuture<Status>> callers = new ArrayList<>();
            for (int i = 0; i < 4; i++) {
              callers.add(
                  p.fork(() ->
                          failure(
                                  () -> {
                                    while (calls.incrementAndGet() > 0) {
                                      p.toServer.callAsync(1, bytes(8)).join();
                                    }
                                  })
                              .status())
                      .result());
            }
            p.until(() -> calls.get() > 20);
            p.client.close();
            assertThat(callers).map(CompletableFuture::join).containsOnly(Status.CLOSED);
          });
    }
  }

  @Test
  void failureToCreateTheWorkerReachesTheCaller() {
    Supplier<Worker> refusing =
        () -> {
          throw new LimitException("no room");
        };
    assertThatThrownBy(() -> FrontWorker.start(Host.system(), Settings.defaults(), refusing))
        .isInstanceOf(LimitException.class);
  }

  @Test
  void memoryInFlightSurvivesCollectionsAndIsFreedAfterwards() throws Exception {
    run(
        Settings.builder().maxQueuedSends(1).build(),
        p -> {
          List<WeakReference<Object>> scopes = new ArrayList<>();
          List<CompletableFuture<Void>> sends = new ArrayList<>();
          for (int tag = 0; tag < 2; tag++) {
            sends.add(p.toServer.sendAsync(tag, automatic(scopes).copyFrom(random(10 * LARGE))));
          }
          p.until(() -> p.server.peek(0, Inbox.EXACT) != null);
          System.gc();
          assertThat(scopes).noneMatch(scope -> scope.refersTo(null));
          try (Buffer got = p.server.allocate(10 * LARGE)) {
            for (int tag = 0; tag < 2; tag++) {
              p.server.receive(tag, got.segment());
              assertSame(got.segment(), random(10 * LARGE));
            }
          }
          sends.forEach(CompletableFuture::join);
          assertThat(p.client.statistics().cacheMisses()).as("zero-copy sends").isPositive();
          awaitCollection(scopes);
          assertThat(sends).as("futures that are kept").allMatch(CompletableFuture::isDone);
          p.until(() -> p.client.statistics().cacheEntries() == 0);
        });
  }

  @Test
  void endedRequestsKeepNeitherMemoryNorCallbacks() throws Exception {
    run(
        Settings.builder().zeroCopyReceives(true).build(),
        p -> {
          List<WeakReference<Object>> garbage = new ArrayList<>();
          var received = p.server.receiveAsync(1, automatic(garbage));
          var dependent = received.thenAccept(callback(garbage));
          var cancelled = p.server.receiveAsync(2, automatic(garbage));
          var timedOut = p.server.withTimeout(Duration.ZERO).receiveAsync(3, automatic(garbage));
          var small = p.toServer.sendAsync(4, automatic(garbage).asSlice(0, 8));
          p.server.handle(1, callback(garbage)::accept);
          p.server.handle(1, null);
          p.server.expose(automatic(garbage), Set.of(Right.READ)).close();
          p.toServer.send(1, random(10 * LARGE));
          dependent.join();
          cancelled.cancel(false);
          awaitCollection(garbage);
          assertThat(List.of(received, dependent, cancelled, timedOut, small))
              .allMatch(CompletableFuture::isDone);
        });
  }

  private static MemorySegment automatic(List<WeakReference<Object>> watched) {
    MemorySegment memory = Arena.ofAuto().allocate(10 * LARGE);
    watched.add(new WeakReference<>(memory.scope()));
    return memory;
  }

  private static <T> Consumer<T> callback(List<WeakReference<Object>> watched) {
    List<T> seen = new ArrayList<>();
    watched.add(new WeakReference<>(seen));
    return seen::add;
  }

  private static void awaitCollection(List<WeakReference<Object>> watched) {
    await()
        .untilAsserted(() -> {
          System.gc();
          assertThat(watched).map(reference -> reference.refersTo(null)).containsOnly(true);
        });
  }

  private static Twinwire open(Settings settings) {
    return Twinwire.open(settings.toBuilder().backend("tcp").build());
  }

  private static void run(Settings settings, Pair.Program program) throws Exception {
    Consumer<BooleanSupplier> waiting =
        condition ->
            await()
                .pollInSameThread()
                .dontCatchUncaughtExceptions()
                .pollInterval(Duration.ofMillis(1))
                .until(condition::getAsBoolean);
    try (Pair pair = new Pair(open(settings), waiting)) {
      program.run(pair);
    }
  }
}
