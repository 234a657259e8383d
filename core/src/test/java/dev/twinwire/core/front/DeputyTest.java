package dev.twinwire.core.front;

import static dev.twinwire.core.front.Pair.LARGE;
import static dev.twinwire.core.front.Pair.assertSame;
import static dev.twinwire.core.front.Pair.bytes;
import static dev.twinwire.core.front.Pair.failure;
import static dev.twinwire.core.front.Pair.random;
import static dev.twinwire.core.front.Pair.status;
import static dev.twinwire.core.front.SimulatedFrontTest.overSeeds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.twinwire.Buffer;
import dev.twinwire.Endpoint;
import dev.twinwire.Inbox;
import dev.twinwire.Right;
import dev.twinwire.Settings;
import dev.twinwire.SharedEndpoint;
import dev.twinwire.SharedExposure;
import dev.twinwire.SharedWorker;
import dev.twinwire.Status;
import dev.twinwire.spi.Host;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Workers whose callbacks take long or for ever, in virtual time. */
class DeputyTest {
  private static final Duration CLOSE = Duration.ofSeconds(2);
  private static final Duration STATED = CLOSE.plusSeconds(5);
  private static final Settings SETTINGS = Settings.builder().closeTimeout(CLOSE).build();

  /** Holds the threads that enter it until it is opened. */
  private static final class Trap {
    final Queue<Thread> caught = new ConcurrentLinkedQueue<>();
    private final Pair pair;
    private volatile boolean open;

    Trap(Pair pair) {
      this.pair = pair;
    }

    void enter() {
      caught.add(Thread.currentThread());
      while (!open) {
        pair.twinwire.host().park(Host.UNLIMITED, () -> "the trap to open");
      }
    }

    void awaitCatch() {
      pair.until(() -> !caught.isEmpty());
    }

    void open() {
      open = true;
      caught.forEach(pair.twinwire.host()::unpark);
      sleep(pair, Duration.ofSeconds(1));
    }
  }

  @Test
  void closeEndsEveryRequestWhicheverKindOfCallbackIsStuck() {
    for (int kind = 0; kind < 6; kind++) {
      int chosen = kind;
      overSeeds(
          SETTINGS,
          p -> {
            Trap trap = new Trap(p);
            var receive = p.server.receiveAsync(1, bytes(8));
            var send = p.toClient.sendAsync(2, bytes(LARGE));
            var blocked = p.fork(() -> failure(p.listener::accept).status());
            stick(p, chosen, trap);
            assertThat(timeOf(p, p.server::close)).isLessThan(STATED);
            assertThat(List.of(receive, send)).allMatch(CompletableFuture::isDone);
            assertThat(status(receive)).isEqualTo(Status.CLOSED);
            assertThat(blocked.result().join()).isEqualTo(Status.CLOSED);
            trap.open();
            assertThat(trap.caught).hasSize(1).noneMatch(Thread::isAlive);
            assertThat(p.server.statistics().liveRequests()).isZero();
            p.server.close();
          });
    }
  }

  @SuppressWarnings("FutureReturnValueIgnored") // They only lead into the trap.
  private static void stick(Pair p, int kind, Trap trap) throws InterruptedException {
    switch (kind) {
      case 0 -> {
        p.server.handle(1, _ -> trap.enter());
        p.toServer.callAsync(1, bytes(8));
      }
      case 1 -> p.client.connectAsync(p.server.listen(0, _ -> trap.enter()).address());
      case 2 -> {
        p.toClient.onFailure((_, _, _) -> trap.enter());
        p.toServer.abort();
      }
      case 3 -> {
        p.server.receiveAsync(3, bytes(8)).thenRun(trap::enter);
        p.toServer.send(3, bytes(8));
      }
      case 4 -> {
        p.server.handleLent(1, call -> call.onCancel(trap::enter));
        p.toServer.withTimeout(Duration.ofMillis(10)).callAsync(1, bytes(8));
      }
      // This one sticks in the midst of the close.
      default -> p.server.receiveAsync(3, bytes(8)).whenComplete((_, _) -> trap.enter());
    }
    if (kind < 5) {
      trap.awaitCatch();
    }
  }

  @Test
  void futuresCompleteAlthoughEveryOneHasADependentThatSticks() {
    overSeeds(
        SETTINGS,
        p -> {
          Trap trap = new Trap(p);
          List<CompletableFuture<?>> waits = new ArrayList<>();
          List<CompletableFuture<?>> stuck = new ArrayList<>();
          for (int i = 0; i < 40; i++) {
            var receive = p.server.receiveAsync(i, bytes(8));
            // Dependents run newest first.
            waits.add(receive.handle((_, _) -> true));
            stuck.add(receive.whenComplete((_, _) -> trap.enter()));
          }
          assertThat(timeOf(p, p.server::close)).isLessThan(STATED);
          assertThat(waits).allMatch(CompletableFuture::isDone);
          trap.open();
          assertThat(stuck).allMatch(CompletableFuture::isDone);
        });
  }

  @Test
  void otherClosesAndCancelsEndAndTheWorkerOutlivesTheCallback() {
    for (int kind = 0; kind < 4; kind++) {
      int chosen = kind;
      overSeeds(
          SETTINGS,
          p -> {
            Trap trap = new Trap(p);
            SharedEndpoint spare = p.server.connect(p.client.listen(0).address());
            var receive = p.server.receiveAsync(1, bytes(8));
            List<Long> served = new ArrayList<>();
            p.server.handleLent(
                1,
                call -> {
                  trap.enter();
                  p.server.allocate(8).close();
                  served.add(call.body().byteSize());
                  call.reply(call.body());
                });
            try (Buffer buffer = p.server.allocate(8)) {
              SharedExposure exposure = p.server.expose(buffer.segment(), Set.of(Right.READ));
              var calls =
                  IntStream.range(0, 5).mapToObj(i -> p.toServer.callAsync(1, random(i))).toList();
              trap.awaitCatch();
              List<Runnable> endings =
                  List.of(
                      spare::close,
                      p.listener::close,
                      exposure::close,
                      () -> receive.cancel(false));
              assertThat(timeOf(p, endings.get(chosen))).isBetween(CLOSE, CLOSE.plusSeconds(2));
              assertThat(p.toClient.state()).isEqualTo(Endpoint.State.OPEN);
              assertThat(trap.caught).as("handlers that run at once").hasSize(1);
              trap.open();
              assertSame(calls.getLast().join(), random(4));
              assertThat(served).containsExactly(0L, 1L, 2L, 3L, 4L);
              exposure.close();
            }
          });
    }
  }

  @Test
  void nobodyWaitsForEverEvenWithoutAClose() {
    overSeeds(
        SETTINGS,
        p -> {
          Trap trap = new Trap(p);
          p.server.handle(1, _ -> trap.enter());
          var call = p.toServer.callAsync(1, bytes(8));
          trap.awaitCatch();
          var receive = p.toClient.receiveAsync(1, bytes(8));
          var timed = p.server.withTimeout(Duration.ofSeconds(1)).receiveAsync(2, bytes(8));
          assertThat(timeOf(p, () -> p.server.peek(0, Inbox.ANY_TAG)))
              .isBetween(SETTINGS.peerTimeout(), SETTINGS.peerTimeout().plusSeconds(2));
          assertThat(List.of(status(call), status(receive), status(timed)))
              .containsExactly(Status.PEER_FAILED, Status.DEVICE_FAILED, Status.TIMED_OUT);
          assertThat(failure(() -> p.client.connect(p.listener.address())).detail())
              .contains("held up");
          trap.open();
          assertThat(p.client.connect(p.listener.address()).state()).isEqualTo(Endpoint.State.OPEN);
        });
  }

  @Test
  void callbackThatComesBackFindsTheWorkerClosed() {
    overSeeds(
        SETTINGS,
        p -> {
          Trap trap = new Trap(p);
          AtomicReference<Throwable> found = new AtomicReference<>();
          p.server.handle(
              1,
              _ -> {
                p.server.close();
                trap.enter();
                found.set(catchThrowable(() -> p.server.allocate(8)));
              });
          var receive = p.server.receiveAsync(1, bytes(8));
          var call = p.toServer.callAsync(1, bytes(8));
          assertThat(status(receive)).isEqualTo(Status.CLOSED);
          assertThatThrownBy(call::join).isNotNull();
          p.server.close();
          trap.open();
          assertThat(found.get()).hasMessageContaining("the worker is closed");
        });
  }

  @Test
  void busyWorkerClosesWithItsCallbacksInOrderAndOneAtATime() {
    // The second has more work than its time-out covers.
    for (int count : new int[] {300, 1000}) {
      overSeeds(
          SETTINGS,
          p -> {
            List<Integer> order = new ArrayList<>();
            AtomicInteger inside = new AtomicInteger();
            List<CompletableFuture<?>> ends = new ArrayList<>();
            for (int i = 0; i < count; i++) {
              int number = i;
              ends.add(
                  p.toClient
                      .receiveAsync(1, bytes(8))
                      .handle((_, _) -> {
                        int others = inside.getAndIncrement();
                        sleep(p, Duration.ofMillis(5));
                        inside.decrementAndGet();
                        return order.add(others == 0 ? number : -1);
                      }));
            }
            var last = p.toClient.sendAsync(2, bytes(8));
            assertThat(timeOf(p, p.server::close)).isLessThan(STATED);
            assertThat(ends).allMatch(CompletableFuture::isDone);
            assertThat(order).isEqualTo(IntStream.range(0, count).boxed().toList());
            assertThat(last).isCompleted();
            assertThat(p.client.receive(2, bytes(8)).length()).isEqualTo(8);
          });
    }
  }

  @Test
  void closeKeepsItsTimeBehindAnyBacklog() {
    overSeeds(
        SETTINGS,
        p -> {
          List<CompletableFuture<?>> ends = new ArrayList<>();
          for (int i = 0; i < 200; i++) {
            ends.add(
                p.server
                    .receiveAsync(1, bytes(8))
                    .whenComplete((_, _) -> sleep(p, Duration.ofMillis(70))));
          }
          assertThat(timeOf(p, p.server::close)).isLessThan(STATED);
          assertThat(ends).allMatch(CompletableFuture::isDone);
        });
  }

  @Test
  void contextClosesManyStuckWorkersInTheTimeOfOne() {
    overSeeds(
        SETTINGS,
        p -> {
          Trap trap = new Trap(p);
          List<CompletableFuture<?>> calls = new ArrayList<>();
          for (int i = 0; i < 8; i++) {
            SharedWorker worker = p.twinwire.newSharedWorker();
            worker.handle(1, _ -> trap.enter());
            calls.add(p.client.connect(worker.listen(0).address()).callAsync(1, bytes(8)));
          }
          p.until(() -> trap.caught.size() == 8);
          assertThat(timeOf(p, p.twinwire::close)).isLessThan(STATED.plusSeconds(1));
          assertThat(calls).allMatch(CompletableFuture::isCompletedExceptionally);
          trap.open();
        });
  }

  private static Duration timeOf(Pair p, Runnable action) {
    long start = p.twinwire.host().nanoTime();
    action.run();
    return Duration.ofNanos(p.twinwire.host().nanoTime() - start);
  }

  private static void sleep(Pair p, Duration span) {
    Host host = p.twinwire.host();
    for (long end = host.nanoTime() + span.toNanos(); end - host.nanoTime() > 0; ) {
      host.park(end - host.nanoTime(), () -> "time to pass");
    }
  }
}
