package dev.twinwire.core.front;

import static dev.twinwire.core.front.Pair.LARGE;
import static dev.twinwire.core.front.Pair.assertSame;
import static dev.twinwire.core.front.Pair.bytes;
import static dev.twinwire.core.front.Pair.failure;
import static dev.twinwire.core.front.Pair.random;
import static dev.twinwire.core.front.Pair.status;
import static dev.twinwire.core.front.Pair.text;
import static java.util.concurrent.TimeUnit.DAYS;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.twinwire.Buffer;
import dev.twinwire.Effect;
import dev.twinwire.Endpoint;
import dev.twinwire.Inbox;
import dev.twinwire.LeakException;
import dev.twinwire.RequestFailedException;
import dev.twinwire.Settings;
import dev.twinwire.SharedEndpoint;
import dev.twinwire.SharedMessage;
import dev.twinwire.Status;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;

/** Deadlines, cancels, interrupts, callbacks and closes end requests, and nothing hangs. */
abstract class EndingContract extends Contract {
  private static final Duration SOON = Duration.ofMillis(5);

  EndingContract(Pair.Runner runner) {
    super(runner);
  }

  @Test
  void viewGivesEveryKindOfRequestADeadline() throws Exception {
    run(
        Settings.builder().maxQueuedSends(1),
        p -> {
          p.server.handle(1, _ -> {});
          SharedEndpoint hasty = p.toServer.withTimeout(SOON);
          assertThat(status(p.server.withTimeout(SOON).receiveAsync(1, bytes(1))))
              .isEqualTo(Status.TIMED_OUT);
          assertThat(status(hasty.claimAsync(1, Inbox.EXACT))).isEqualTo(Status.TIMED_OUT);
          assertThat(status(hasty.sendAsync(1, bytes(LARGE)))).isEqualTo(Status.TIMED_OUT);
          assertThat(status(hasty.callAsync(1, bytes(1)))).isEqualTo(Status.TIMED_OUT);
          assertThat(status(p.listener.withTimeout(SOON).acceptAsync()))
              .isEqualTo(Status.TIMED_OUT);
          var stuck = p.toServer.sendAsync(2, bytes(LARGE));
          RequestFailedException unstarted = failure(() -> hasty.send(3, bytes(1)));
          assertThat(unstarted.status()).isEqualTo(Status.TIMED_OUT);
          assertThat(unstarted.effect()).isEqualTo(Effect.NONE);
          assertThat(stuck.cancel(false)).isTrue();
        });
  }

  @Test
  void timeOutOfAFutureEndsItsRequest() throws Exception {
    run(p -> {
      assertThatThrownBy(p.server.receiveAsync(1, bytes(1)).orTimeout(5, MILLISECONDS)::join)
          .hasCauseInstanceOf(TimeoutException.class);
      assertThat(p.server.receiveAsync(1, bytes(1)).completeOnTimeout(null, 5, MILLISECONDS).join())
          .isNull();
      p.toServer.send(1, bytes(1));
      assertThat(p.server.receive(1, bytes(1)).length()).isEqualTo(1);
    });
  }

  @Test
  void timeOutsThatOutlastTheWorkerGoByTheHostsClockOnOneOfItsThreads() throws Exception {
    run(p -> {
      var receive = p.server.receiveAsync(1, bytes(1));
      var never = receive.handle((_, _) -> 0).thenCompose(_ -> new CompletableFuture<Integer>());
      var before = never.copy().orTimeout(300, MILLISECONDS);
      var overtaken = never.copy().orTimeout(1, DAYS);
      p.server.close();
      long start = p.twinwire.host().nanoTime();
      var after = never.copy().completeOnTimeout(7, 20, MILLISECONDS);

      assertThat(after.join()).isEqualTo(7);
      assertThat(p.twinwire.host().nanoTime() - start).isGreaterThanOrEqualTo(20_000_000);
      assertThatThrownBy(before::join).hasCauseInstanceOf(TimeoutException.class);

      var last = never.copy();
      var ringer = last.thenApply(_ -> Thread.currentThread());
      assertThat(last.completeOnTimeout(0, 20, MILLISECONDS)).isSameAs(last);
      Thread thread = ringer.join();
      assertThat(thread.getName()).contains("twinwire-late-alarms");
      overtaken.complete(0);
      p.until(() -> !thread.isAlive());
    });
  }

  @Test
  void timedWaitsAndDependentsLeaveTheRequestAlone() throws Exception {
    run(p -> {
      var receive = p.server.receiveAsync(1, bytes(8));
      assertThatThrownBy(() -> receive.get(5, MILLISECONDS)).isInstanceOf(TimeoutException.class);
      assertThatThrownBy(receive.thenApply(SharedMessage::tag).orTimeout(5, MILLISECONDS)::join)
          .hasCauseInstanceOf(TimeoutException.class);
      assertThatThrownBy(() -> receive.complete(null))
          .isInstanceOf(UnsupportedOperationException.class);
      var length = receive.thenApply(SharedMessage::length).thenApply(n -> n * 2);
      p.toServer.send(1, bytes(3));
      assertThat(length.join()).isEqualTo(6);
    });
  }

  @Test
  void cancelReturnsOnlyWhenTheMemoryIsLeftAlone() throws Exception {
    run(p -> {
      for (int tag = 0; tag < 20; tag++) {
        MemorySegment memory = bytes(LARGE);
        var send = p.toServer.sendAsync(tag, random(LARGE));
        var receive = p.server.receiveAsync(tag, memory);
        for (int trips = 0; trips < tag; trips++) {
          p.server.peek(0, Inbox.ANY_TAG);
        }
        boolean cancelled = receive.cancel(true);
        assertThat(receive).isDone();
        if (!cancelled) {
          assertSame(memory, random(LARGE));
        }
        memory.fill((byte) 0);
        send.cancel(true);
        p.toServer.flush();
        assertSame(memory, bytes(LARGE));
      }
    });
  }

  @Test
  void interruptThrowsAfterTheRequestHasEnded() throws Exception {
    run(p -> {
      var blocked =
          p.fork(() -> {
            assertThatThrownBy(() -> p.server.receive(1, bytes(1)))
                .isInstanceOf(InterruptedException.class)
                .hasCauseInstanceOf(RequestFailedException.class);
            return Thread.interrupted();
          });
      p.until(() -> !p.server.describePending().isBlank());
      p.interrupt(blocked);
      assertThat(blocked.result().join()).isFalse();
      p.toServer.send(1, bytes(1));
      assertThat(p.server.receive(1, bytes(1)).length()).isEqualTo(1);
    });
  }

  @Test
  void interruptThatLosesTheRaceGivesTheResultAndKeepsTheFlag() throws Exception {
    run(p -> {
      try (Buffer buffer = p.server.allocate(8)) {
        // The callback holds the progress thread, so the cancel queues behind the receive, which
        // finds its message whole.
        p.toServer.send(2, bytes(8));
        p.until(() -> p.server.peek(2, Inbox.EXACT) != null);
        AtomicBoolean held = new AtomicBoolean();
        AtomicBoolean released = new AtomicBoolean();
        var holder =
            p.server
                .discardAsync(1, Inbox.EXACT)
                .thenRun(() -> {
                  held.set(true);
                  p.until(released::get);
                });
        p.toServer.send(1, bytes(1));
        p.until(held::get);
        AtomicBoolean calling = new AtomicBoolean();
        var blocked =
            p.fork(() -> {
              calling.set(true);
              long length = p.server.receive(2, buffer.segment()).length();
              return length == 8 && Thread.interrupted();
            });
        p.until(() -> calling.get() && p.isParked(blocked));
        p.interrupt(blocked);
        p.until(() -> !blocked.thread().isInterrupted());
        assertThat(blocked.result()).isNotDone();
        released.set(true);
        assertThat(blocked.result().join()).isTrue();
        holder.join();
      }
    });
  }

  @Test
  void callbackMaySendAllocateAndThrowButNotWait() throws Exception {
    run(p -> {
      p.server.handle(
          1,
          _ -> {
            throw new AssertionError("bad request");
          });
      p.server.handle(
          2,
          call -> {
            call.reply(text("answered"));
            throw new IllegalArgumentException("too late");
          });
      assertThat(failure(() -> p.toServer.call(1, bytes(0))).detail()).contains("bad request");
      assertThat(text(p.toServer.call(2, bytes(0)))).isEqualTo("answered");
      var callback =
          p.server
              .receiveAsync(1, bytes(1))
              .thenCompose(message -> {
                assertThatThrownBy(() -> message.endpoint().flush())
                    .hasMessageContaining("must not wait");
                assertThatThrownBy(() -> p.client.allocate(1))
                    .hasMessageContaining("must not wait");
                assertThatThrownBy(message.endpoint().flushAsync()::join)
                    .hasMessageContaining("must not wait");
                Thread.currentThread().interrupt();
                try (Buffer buffer = p.server.allocate(4)) {
                  return message.endpoint().sendAsync(2, buffer.segment().copyFrom(text("pong")));
                }
              });
      p.toServer.send(1, bytes(1));
      callback.join();
      MemorySegment answer = bytes(4);
      p.client.receive(2, answer);
      assertThat(text(answer)).isEqualTo("pong");
    });
  }

  @Test
  void callbackMayCloseTheWorkerAndFreeBuffersDuringTheClose() throws Exception {
    run(p -> {
      Buffer buffer = p.server.allocate(8);
      var pending =
          p.server.receiveAsync(9, buffer.segment()).whenComplete((_, _) -> buffer.close());
      var closer = p.server.receiveAsync(1, bytes(1)).thenRun(p.server::close);
      p.toServer.send(1, bytes(1));
      closer.join();
      assertThat(status(pending)).isEqualTo(Status.CLOSED);
      p.server.close();
      assertThat(p.toClient.state()).isEqualTo(Endpoint.State.CLOSED);
      assertThat(status(p.toClient.sendAsync(1, bytes(1)))).isEqualTo(Status.CLOSED);
      assertThatThrownBy(() -> p.server.allocate(1)).hasMessageContaining("closed");
    });
  }

  @Test
  void concurrentClosesEndEveryBlockedCall() throws Exception {
    run(p -> {
      List<CompletableFuture<Status>> blocked = new ArrayList<>();
      for (int i = 0; i < 3; i++) {
        blocked.add(p.fork(() -> failure(() -> p.server.receive(1, bytes(1))).status()).result());
        blocked.add(p.fork(() -> failure(p.listener::accept).status()).result());
        blocked.add(
            p.fork(
                    () -> {
                      p.server.close();
                      return Status.CLOSED;
                    })
                .result());
      }
      assertThat(blocked).map(CompletableFuture::join).containsOnly(Status.CLOSED);
      p.listener.close();
      p.toClient.close();
      p.toClient.abortAsync().join();
    });
  }

  @Test
  void closeDeliversSendsThatHadYetToStart() throws Exception {
    run(
        Settings.builder().maxQueuedSends(1),
        p -> {
          List<CompletableFuture<?>> all = new ArrayList<>();
          for (int i = 0; i < 10; i++) {
            all.add(p.server.receiveAsync(i, bytes(LARGE)));
            all.add(p.toServer.sendAsync(i, bytes(LARGE)));
            if (i == 4) {
              all.add(p.client.connect(p.listener.address()).closeAsync());
            }
          }
          p.client.close();
          all.forEach(CompletableFuture::join);
        });
  }

  @Test
  void cancelStillWorksWhileTheCloseWaitsForARequest() throws Exception {
    run(p -> {
      var unmatched = p.toServer.sendAsync(1, bytes(LARGE));
      var closer =
          p.fork(() -> {
            p.client.close();
            return true;
          });
      p.until(() -> p.toServer.state() == Endpoint.State.CLOSING);
      assertThat(unmatched.cancel(false)).isTrue();
      closer.result().join();
    });
  }

  @Test
  void closeEndsAlthoughSendsNeverStart() throws Exception {
    run(
        Settings.builder().maxQueuedSends(1).closeTimeout(Duration.ofMillis(50)),
        p -> {
          var started = p.toServer.sendAsync(1, bytes(LARGE));
          var waiting = p.toServer.sendAsync(2, bytes(LARGE));
          p.client.close();
          assertThat(List.of(started, waiting)).allMatch(CompletableFuture::isDone);
          assertThat(failure(waiting::join).effect()).isEqualTo(Effect.NONE);
        });
  }

  @Test
  void gracefulCloseBehindStuckSendsTurnsIntoAnAbort() throws Exception {
    run(
        Settings.builder().maxQueuedSends(1),
        p -> {
          var started = p.toServer.sendAsync(1, bytes(LARGE));
          var waiting = p.toServer.sendAsync(2, bytes(LARGE));
          assertThat(status(p.toServer.withTimeout(SOON).closeAsync())).isEqualTo(Status.TIMED_OUT);
          assertThat(List.of(started, waiting)).allMatch(CompletableFuture::isDone);
          assertThat(status(started)).isEqualTo(Status.CLOSED);
          assertThat(status(waiting)).isEqualTo(Status.CLOSED);
        });
  }

  @Test
  void peerThatAbortsFailsStartedAndWaitingSendsAndIsReported() throws Exception {
    run(
        Settings.builder().maxQueuedSends(1),
        p -> {
          List<Status> told = new CopyOnWriteArrayList<>();
          p.toServer.onFailure((_, status, _) -> {
            told.add(status);
            throw new IllegalStateException("a handler's own bug");
          });
          var started = p.toServer.sendAsync(1, bytes(LARGE));
          var waiting = p.toServer.sendAsync(2, bytes(LARGE));
          p.toClient.abort();
          assertThat(status(started)).isEqualTo(Status.PEER_FAILED);
          assertThat(status(waiting)).isEqualTo(Status.PEER_FAILED);
          p.until(() -> !told.isEmpty());
          p.client.connect(p.listener.address()).flush();
          assertThat(told).containsExactly(Status.PEER_FAILED);
        });
  }

  @Test
  void leakIsReportedOnceAndItsArenaIsEnded() throws Exception {
    run(p -> {
      MemorySegment forgotten = p.server.newArena().allocate(12_345);
      assertThatThrownBy(p.server::close).isInstanceOf(LeakException.class);
      assertThatThrownBy(() -> forgotten.fill((byte) 1)).isInstanceOf(IllegalStateException.class);
      p.server.close();
    });
  }

  @Test
  void secondFreeThrows() throws Exception {
    run(p -> {
      Buffer buffer = p.server.allocate(1);
      buffer.close();
      assertThatThrownBy(buffer::close).isInstanceOf(IllegalStateException.class);
    });
  }
}
