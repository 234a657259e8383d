package dev.twinwire.core.front;

import static dev.twinwire.core.front.Pair.LARGE;
import static dev.twinwire.core.front.Pair.assertSame;
import static dev.twinwire.core.front.Pair.bytes;
import static dev.twinwire.core.front.Pair.failure;
import static dev.twinwire.core.front.Pair.random;
import static dev.twinwire.core.front.Pair.text;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.twinwire.RequestFailedException;
import dev.twinwire.Settings;
import dev.twinwire.SharedCall;
import dev.twinwire.Status;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

/** Lent bodies, replies into the caller's memory, cancels, and handlers that block. */
abstract class ServiceContract extends Contract {
  ServiceContract(Pair.Runner runner) {
    super(runner);
  }

  @Test
  void replyLandsInTheCallersMemoryOfAnyKind() throws Exception {
    run(p -> {
      p.server.handleLent(1, call -> call.reply(List.of(text("<"), call.body())));
      try (Arena confined = Arena.ofConfined();
          Arena pool = p.client.newArena()) {
        for (MemorySegment memory :
            List.of(bytes(2 * LARGE), confined.allocate(2 * LARGE), pool.allocate(2 * LARGE))) {
          assertThat(text(p.toServer.call(1, text("a"), memory))).isEqualTo("<a");
          assertSame(p.toServer.call(1, random(LARGE), memory).asSlice(1), random(LARGE));
        }
        assertThatThrownBy(() -> p.toServer.callAsync(1, bytes(1), confined.allocate(1)).join())
            .isInstanceOf(WrongThreadException.class);
      }
      assertThat(text(p.toServer.callAsync(1, text("b"), bytes(9)).get())).isEqualTo("<b");
      List<MemorySegment> reply = List.of(bytes(2), bytes(1));
      assertThat(p.toServer.callAsync(1, List.of(text("c"), text("d")), reply).get()).isEqualTo(3);
      assertThat(reply).map(Pair::text).containsExactly("<c", "d");
      assertThat(failure(() -> p.toServer.call(1, bytes(99), bytes(9))).truncated().length())
          .isEqualTo(100);
      assertThatThrownBy(() -> p.toServer.call(1, bytes(1), bytes(9).asReadOnly()))
          .isInstanceOf(IllegalArgumentException.class);
    });
  }

  @Test
  void failureTellsItsCodeAndWhetherItIsSafeToRetry() throws Exception {
    run(p -> {
      p.server.handleLent(1, call -> call.fail(-7, "full"));
      assertThat(failure(() -> p.toServer.call(1, bytes(1))))
          .extracting(
              RequestFailedException::errorCode,
              RequestFailedException::detail,
              RequestFailedException::isSafeToRetry)
          .containsExactly(-7, "full", false);
      assertThat(failure(() -> p.toServer.call(2, bytes(1))))
          .extracting(RequestFailedException::errorCode, RequestFailedException::isSafeToRetry)
          .containsExactly(0, true);
    });
  }

  @Test
  void blockingHandlerMayCallBackAndItsCallFailsUnlessItAnswers() throws Exception {
    run(p -> {
      p.client.handle(1, call -> call.reply(call.body()));
      p.server.handleBlocking(1, call -> call.reply(call.endpoint().call(1, call.body())));
      p.server.handleBlocking(2, _ -> {});
      p.server.handleBlocking(
          3,
          _ -> {
            throw new IOException("no disk");
          });
      assertSame(p.toServer.call(1, random(LARGE)), random(LARGE));
      assertThat(failure(() -> p.toServer.call(2, bytes(1))).detail())
          .contains("without an answer");
      assertThat(failure(() -> p.toServer.call(3, bytes(1))).detail()).contains("no disk");
    });
  }

  @Test
  void blockingHandlerKeepsItsBodyAfterItsAnswerUntilItReturns() throws Exception {
    run(p -> {
      Queue<String> seen = new ConcurrentLinkedQueue<>();
      p.server.handleLent(2, call -> call.reply(bytes(0)));
      p.server.handleBlocking(
          1,
          call -> {
            call.replyAsync(bytes(0)).get();
            call.endpoint().receive(1, bytes(0));
            seen.add(text(call.body()));
          });
      p.toServer.call(1, text("mine"));
      for (int i = 0; i < 100; i++) {
        p.toServer.call(2, text("next"));
      }
      p.toServer.send(1, bytes(0));
      p.until(() -> !seen.isEmpty());
      assertThat(seen).containsExactly("mine");
    });
  }

  @Test
  void callsThatTimedOutUnansweredFreeTheirPlacesAndTellTheirHandlers() throws Exception {
    run(
        Settings.builder().maxOpenCalls(1),
        p -> {
          Queue<SharedCall> held = new ConcurrentLinkedQueue<>();
          AtomicInteger told = new AtomicInteger();
          p.server.handle(
              1,
              call -> {
                call.onCancel(told::incrementAndGet);
                held.add(call);
              });
          for (int i = 1; i <= 3; i++) {
            int count = i;
            CompletableFuture<?> call = p.toServer.callAsync(1, bytes(1));
            p.until(() -> held.size() == count);
            assertThat(Pair.status(call.orTimeout(0, TimeUnit.SECONDS)))
                .isEqualTo(Status.TIMED_OUT);
          }
          p.until(() -> told.get() == 3);
          assertThat(held).allMatch(SharedCall::isCancelled);
          assertThat(p.server.describePending()).isEmpty();
        });
  }

  @Test
  void closeInterruptsBlockingHandlersAndKeepsTheirBodiesUntilTheyReturn() throws Exception {
    run(p -> {
      AtomicBoolean started = new AtomicBoolean();
      Queue<String> seen = new ConcurrentLinkedQueue<>();
      CompletableFuture<?> connectionEnd = p.toServer.receiveAsync(2, bytes(0));
      p.server.handleBlocking(
          1,
          call -> {
            started.set(true);
            assertThatThrownBy(() -> p.client.receive(1, bytes(0)))
                .isInstanceOf(InterruptedException.class);
            // A handler that returned sooner could still tell its caller that it has failed.
            connectionEnd.handle((_, _) -> true).join();
            seen.add(text(call.body()));
          });
      CompletableFuture<?> call = p.toServer.callAsync(1, text("mine"));
      p.until(started::get);
      p.server.close();
      assertThat(seen).containsExactly("mine");
      assertThat(Pair.status(call)).isEqualTo(Status.PEER_CLOSED);
    });
  }

  @Test
  void closeEndsThoughABlockingHandlerDoesNot() throws Exception {
    run(
        Settings.builder().closeTimeout(Duration.ofMillis(300)),
        p -> {
          Queue<SharedCall> running = new ConcurrentLinkedQueue<>();
          CompletableFuture<?> release = p.client.receiveAsync(1, bytes(0));
          p.server.handleBlocking(
              1,
              call -> {
                running.add(call);
                release.handle((_, _) -> true).join();
              });
          CompletableFuture<?> call = p.toServer.callAsync(1, text("gone"));
          p.until(() -> !running.isEmpty());
          p.server.close();
          assertThatThrownBy(() -> text(running.element().body()))
              .isInstanceOf(IllegalStateException.class);
          assertThat(Pair.status(call)).isEqualTo(Status.PEER_CLOSED);
        });
  }

  @Test
  void blockingHandlerMayCloseItsWorker() throws Exception {
    run(
        Settings.builder().closeTimeout(Duration.ofDays(1)),
        p -> {
          AtomicBoolean closed = new AtomicBoolean();
          p.server.handleBlocking(
              1,
              call -> {
                call.reply(text("bye"));
                p.server.close();
                closed.set(!Thread.interrupted());
              });
          assertThat(text(p.toServer.call(1, bytes(0)))).isEqualTo("bye");
          p.until(closed::get);
        });
  }
}
