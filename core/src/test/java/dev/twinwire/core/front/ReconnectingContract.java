package dev.twinwire.core.front;

import static dev.twinwire.core.front.Pair.LARGE;
import static dev.twinwire.core.front.Pair.assertSame;
import static dev.twinwire.core.front.Pair.bytes;
import static dev.twinwire.core.front.Pair.failure;
import static dev.twinwire.core.front.Pair.random;
import static dev.twinwire.core.front.Pair.status;
import static dev.twinwire.core.front.Pair.text;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.twinwire.Buffer;
import dev.twinwire.Effect;
import dev.twinwire.Endpoint;
import dev.twinwire.Inbox;
import dev.twinwire.RemoteRegion;
import dev.twinwire.RequestFailedException;
import dev.twinwire.Right;
import dev.twinwire.Settings;
import dev.twinwire.SharedEndpoint;
import dev.twinwire.SharedExposure;
import dev.twinwire.SharedWorker;
import dev.twinwire.Status;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

/** An endpoint that reconnects by itself. */
abstract class ReconnectingContract extends Contract {
  ReconnectingContract(Pair.Runner runner) {
    super(runner);
  }

  @Test
  void outlivesRestartsOfItsServerAndKeepsTheOrderOfSends() throws Exception {
    run(p -> {
      SharedEndpoint endpoint = reconnecting(p);
      int hash = endpoint.hashCode();
      AtomicInteger losses = new AtomicInteger();
      endpoint.onFailure((lost, _, _) -> losses.addAndGet(lost.equals(endpoint) ? 1 : 0));
      endpoint.flush();
      SharedWorker server = p.server;
      for (int restart = 1; restart <= 2; restart++) {
        server.close();
        int expected = restart;
        p.until(() -> losses.get() == expected);
        assertThat(endpoint.state()).isEqualTo(Endpoint.State.CONNECTING);
        List<CompletableFuture<Void>> sends = new ArrayList<>();
        for (int tag = 0; tag < 20; tag++) {
          sends.add(endpoint.sendAsync(tag, bytes(tag % 5 == 0 ? LARGE : 8)));
        }
        server = p.twinwire.newSharedWorker();
        server.listen(p.listener.address().getPort());
        for (int tag = 0; tag < 20; tag++) {
          assertThat(server.receive(0, Inbox.ANY_TAG, bytes(LARGE)).tag()).isEqualTo(tag);
        }
        sends.forEach(CompletableFuture::join);
        endpoint.flush();
        assertThat(endpoint.state()).isEqualTo(Endpoint.State.OPEN);
      }
      assertThat(endpoint.remoteAddress()).isEqualTo(p.listener.address());
      assertThat(endpoint.hashCode()).isEqualTo(hash);
    });
  }

  @Test
  void everyKindOfRequestWorks() throws Exception {
    run(p -> {
      p.server.handle(1, call -> call.reply(call.body()));
      try (Buffer buffer = p.server.allocate(8);
          SharedExposure exposure = p.server.expose(buffer.segment(), EnumSet.allOf(Right.class))) {
        RemoteRegion region = RemoteRegion.of(exposure.descriptor());
        SharedEndpoint endpoint = reconnecting(p);
        endpoint.write(bytes(8), region, 0);
        assertThat(endpoint.fetchAndAdd(region, 0, 5)).isZero();
        assertThat(endpoint.compareAndSwap(region, 0, 5, 7)).isEqualTo(5);
        MemorySegment got = bytes(8);
        endpoint.read(got, region, 0);
        assertSame(got, buffer.segment());
        assertSame(endpoint.call(1, random(LARGE)), random(LARGE));

        SharedEndpoint back = p.listener.accept();
        endpoint.send(1, List.of(text("a"), text("b")));
        assertThat(back.receive(1, got).length()).isEqualTo(2);
        for (int tag = 0; tag < 5; tag++) {
          back.send(tag, random(8));
        }
        assertThat(p.client.receive(4, got).endpoint()).isEqualTo(endpoint);
        assertThat(endpoint.peek(0, Inbox.EXACT).endpoint()).isEqualTo(endpoint);
        endpoint.tryClaim(0, Inbox.EXACT).discard();
        endpoint.claim(1, Inbox.EXACT).receive(List.of(got));
        assertThat(endpoint.discard(2, Inbox.EXACT).length()).isEqualTo(8);
        assertThat(endpoint.receive(3, Inbox.EXACT, List.of(got, bytes(1))).tag()).isEqualTo(3);
        endpoint.closeAsync().join();
        assertThat(endpoint.state()).isEqualTo(Endpoint.State.CLOSED);
      }
    });
  }

  @Test
  void everyFormOfCallWaitsForTheConnection() throws Exception {
    run(p -> {
      p.server.handleBlocking(1, call -> call.reply(call.body()));
      assertThat(text(reconnecting(p).call(1, text("ab"), bytes(8)))).isEqualTo("ab");
      assertThat(text(reconnecting(p).callAsync(1, text("ab"), bytes(8)).join())).isEqualTo("ab");
      List<MemorySegment> body = List.of(text("a"), text("bc"));
      List<MemorySegment> reply = List.of(bytes(2), bytes(1));
      assertThat(reconnecting(p).call(1, body, reply)).isEqualTo(3);
      assertThat(reconnecting(p).callAsync(1, body, reply).join()).isEqualTo(3);
      assertThat(reply).map(Pair::text).containsExactly("ab", "c");
    });
  }

  @Test
  void callInFlightFailsAndIsNotRepeated() throws Exception {
    run(p -> {
      AtomicInteger served = new AtomicInteger();
      p.server.handle(
          1,
          call -> {
            served.incrementAndGet();
            call.endpoint().abort();
          });
      p.server.handle(2, call -> call.reply(text("ok")));
      SharedEndpoint endpoint = reconnecting(p);
      assertThat(failure(() -> endpoint.call(1, bytes(8))).isSafeToRetry()).isFalse();
      assertThat(text(endpoint.call(2, bytes(8)))).isEqualTo("ok");
      assertThat(served).hasValue(1);
    });
  }

  @Test
  void messagesOfALostConnectionComeFirst() throws Exception {
    run(p -> {
      SharedEndpoint endpoint = reconnecting(p);
      SharedEndpoint first = p.listener.accept();
      first.send(1, text("old"));
      first.close();
      p.listener.accept().send(1, text("new"));
      endpoint.flush();
      MemorySegment got = bytes(3);
      for (String expected : List.of("old", "new")) {
        assertThat(endpoint.receive(1, got).endpoint()).isEqualTo(endpoint);
        assertThat(text(got)).isEqualTo(expected);
      }
    });
  }

  @Test
  void requestsWaitWithinTheirDeadlineAndTheBoundAndHoldUpNobodyElse() throws Exception {
    run(
        Settings.builder().connectTimeout(Duration.ofSeconds(2)),
        p -> {
          p.listener.close();
          SharedEndpoint endpoint = reconnecting(p);
          var receive = endpoint.receiveAsync(1, bytes(8));
          var cancelled = endpoint.sendAsync(1, bytes(8));
          var call = endpoint.callAsync(1, bytes(8));
          p.toClient.send(1, bytes(8));
          assertThat(p.toServer.receive(1, bytes(8)).length()).isEqualTo(8);
          assertThat(cancelled.cancel(false)).isTrue();
          p.until(() -> p.client.describePending().contains("unreachable"));
          assertThat(p.client.describePending())
              .contains("reconnecting endpoint", "call of handler 1");
          assertThatThrownBy(() -> endpoint.expose(MemorySegment.NULL, Set.of(Right.READ)))
              .hasMessageContaining("no connection");

          var hasty = endpoint.withTimeout(Duration.ofMillis(1)).flushAsync();
          assertThat(status(hasty)).isEqualTo(Status.TIMED_OUT);
          assertThat(List.of(status(receive), status(call))).containsOnly(Status.UNREACHABLE);
          for (var future : List.of(hasty, receive, call)) {
            RequestFailedException failed = failure(future::join);
            assertThat(failed.effect()).isEqualTo(Effect.NONE);
            assertThat(failed.detail())
                .contains(p.server.address().getHostAddress() + " unreachable");
          }
        });
  }

  @Test
  void presentsItsTokenEachTime() throws Exception {
    run(p -> {
      AtomicInteger presented = new AtomicInteger();
      var listener =
          p.server.listen(
              0,
              incoming -> {
                if (incoming.token()[0] == 42 && presented.incrementAndGet() == 3) {
                  incoming.accept();
                } else {
                  incoming.reject("not yet");
                }
              });
      String host = p.server.address().getHostAddress();
      p.client.reconnecting(host, listener.address().getPort(), new byte[] {42}).flush();
      assertThat(presented).hasValue(3);
      assertThatThrownBy(() -> p.client.reconnecting(host, 0))
          .isInstanceOf(IllegalArgumentException.class);
      assertThatThrownBy(() -> p.client.reconnecting(host, 1, new byte[4097]))
          .isInstanceOf(IllegalArgumentException.class);
    });
  }

  @Test
  void closeDeliversSendsThatWaitedForTheFirstConnection() throws Exception {
    run(p -> {
      SharedEndpoint endpoint = reconnecting(p);
      var send = endpoint.sendAsync(1, bytes(8));
      endpoint.closeAsync().join();
      assertThat(send).isCompleted();
      assertThat(p.server.receive(1, bytes(8)).length()).isEqualTo(8);
    });
  }

  @Test
  void everyKindOfCloseStopsIt() throws Exception {
    run(
        Settings.builder().closeTimeout(Duration.ofHours(1)),
        p -> {
          p.listener.close();
          for (int way = 0; way < 3; way++) {
            SharedEndpoint endpoint = reconnecting(p);
            var send = endpoint.sendAsync(1, bytes(8));
            var receive = endpoint.receiveAsync(1, bytes(8));
            List.<Runnable>of(endpoint::close, endpoint::abort, p.client::close).get(way).run();
            assertThat(List.of(send, receive)).allMatch(CompletableFuture::isDone);
            assertThat(List.of(send, receive, endpoint.flushAsync()))
                .map(Pair::status)
                .containsOnly(Status.CLOSED);
            endpoint.close();
            assertThat(endpoint.state()).isEqualTo(Endpoint.State.CLOSED);
            if (way < 2) {
              assertThat(p.client.describePending()).isEmpty();
            }
          }
        });
  }

  private static SharedEndpoint reconnecting(Pair p) {
    return p.client.reconnecting(
        p.server.address().getHostAddress(), p.listener.address().getPort());
  }
}
