package dev.twinwire.core.front;

import static dev.twinwire.core.front.Pair.LARGE;
import static dev.twinwire.core.front.Pair.assertSame;
import static dev.twinwire.core.front.Pair.bytes;
import static dev.twinwire.core.front.Pair.failure;
import static dev.twinwire.core.front.Pair.random;
import static dev.twinwire.core.front.Pair.status;
import static dev.twinwire.core.front.Pair.text;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.twinwire.Buffer;
import dev.twinwire.Endpoint;
import dev.twinwire.Inbox;
import dev.twinwire.LimitException;
import dev.twinwire.RemoteRegion;
import dev.twinwire.RequestFailedException;
import dev.twinwire.Right;
import dev.twinwire.Settings;
import dev.twinwire.SharedClaim;
import dev.twinwire.SharedEndpoint;
import dev.twinwire.SharedExposure;
import dev.twinwire.SharedListener;
import dev.twinwire.SharedMessage;
import dev.twinwire.Status;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Test;

/** Every operation does what its bare namesake does. */
abstract class OperationsContract extends Contract {
  OperationsContract(Pair.Runner runner) {
    super(runner);
  }

  @Test
  void messageNamesItsEndpointTagAndLength() throws Exception {
    run(p -> {
      p.toServer.send(0x17, text("hello"));
      MemorySegment memory = bytes(16);
      SharedMessage message = p.server.receive(0x10, 0xf0, memory);
      assertThat(message.endpoint()).isEqualTo(p.toClient.withTimeout(Duration.ZERO));
      assertThat(message.tag()).isEqualTo(0x17);
      assertThat(text(memory.asSlice(0, message.length()))).isEqualTo("hello");
    });
  }

  @Test
  void gatheredMessageIsScattered() throws Exception {
    run(p -> {
      MemorySegment sent = random(LARGE);
      MemorySegment got = bytes(LARGE);
      var receive =
          p.toClient.receiveAsync(1, Inbox.EXACT, List.of(got.asSlice(0, 7), got.asSlice(7)));
      p.toServer.send(1, List.of(sent.asSlice(0, 5000), sent.asSlice(5000)));
      p.toServer.flush();
      assertThat(receive.get().length()).isEqualTo(LARGE);
      assertSame(got, sent);
    });
  }

  @Test
  void truncationFailsWithTheSenderTagAndFullLength() throws Exception {
    run(p -> {
      p.toServer.send(1, bytes(100));
      RequestFailedException failed = failure(() -> p.server.receive(0, Inbox.ANY_TAG, bytes(10)));
      assertThat(failed.status()).isEqualTo(Status.TRUNCATED);
      assertThat(failed.truncated())
          .extracting(SharedMessage::endpoint, SharedMessage::tag, SharedMessage::length)
          .containsExactly(p.toClient, 1L, 100L);
      p.toServer.send(2, bytes(50));
      SharedClaim claim = p.server.claim(2, Inbox.EXACT);
      assertThat(failure(claim.receiveAsync(bytes(10))::join).truncated().length()).isEqualTo(50);
    });
  }

  @Test
  void messagesArePeekedClaimedAndDiscarded() throws Exception {
    run(p -> {
      assertThat(p.server.peek(0, Inbox.ANY_TAG)).isNull();
      assertThat(p.server.tryClaim(0, Inbox.ANY_TAG)).isNull();
      var sends =
          List.of(
              p.toServer.sendAsync(1, random(LARGE)),
              p.toServer.sendAsync(2, random(LARGE)),
              p.toServer.sendAsync(3, random(LARGE)));
      assertThat(p.server.discard(3, Inbox.EXACT).length()).isEqualTo(LARGE);
      assertThat(p.server.peek(0, Inbox.ANY_TAG).tag()).isEqualTo(1);
      p.toClient.tryClaim(2, Inbox.EXACT).discard();
      SharedClaim claim = p.server.claim(1, Inbox.EXACT);
      MemorySegment memory = bytes((int) claim.length());
      claim.receive(memory);
      assertSame(memory, random(LARGE));
      assertThatThrownBy(claim::discard).isInstanceOf(IllegalStateException.class);
      sends.forEach(CompletableFuture::join);
    });
  }

  @Test
  void acceptHandlerSeesTheTokenAndMayReject() throws Exception {
    run(p -> {
      SharedListener guarded =
          p.server.listen(
              0,
              incoming -> {
                if (incoming.token()[0] == 1) {
                  incoming.accept();
                } else {
                  incoming.reject("wrong token");
                }
              });
      RequestFailedException refused =
          failure(() -> p.client.connect(guarded.address(), new byte[] {2}));
      assertThat(refused.status()).isEqualTo(Status.REFUSED);
      assertThat(refused.detail()).contains("wrong token");
      p.client.connect(guarded.address(), new byte[] {1}).send(5, bytes(3));
      assertThat(guarded.accept().receive(5, bytes(3)).length()).isEqualTo(3);
      var waiting = guarded.acceptAsync();
      guarded.close();
      assertThat(status(waiting)).isEqualTo(Status.CLOSED);
      assertThat(status(guarded.acceptAsync())).isEqualTo(Status.CLOSED);
    });
  }

  @Test
  void peerThatSentAndLeftIsStillAcceptedAndHeard() throws Exception {
    run(p -> {
      SharedEndpoint brief = p.client.connect(p.listener.address());
      brief.send(1, text("bye"));
      brief.closeAsync().join();
      SharedEndpoint accepted = p.listener.accept();
      AtomicReference<List<Object>> told = new AtomicReference<>();
      p.until(() -> accepted.state() == Endpoint.State.CLOSED);
      accepted.onFailure((endpoint, status, _) -> told.set(List.of(endpoint, status)));
      assertThat(p.server.receive(1, bytes(3)).endpoint()).isEqualTo(accepted);
      p.until(() -> told.get() != null);
      assertThat(told.get()).containsExactly(accepted, Status.PEER_CLOSED);
    });
  }

  @Test
  void callIsAnsweredAtOnceOrFromAnotherThread() throws Exception {
    run(p -> {
      p.server.handle(1, call -> call.reply(call.body()));
      p.server.handle(2, call -> p.fork(() -> call.replyAsync(text("later")).join()));
      p.server.handle(3, call -> call.fail("no such key"));
      assertSame(p.toServer.call(1, random(LARGE)), random(LARGE));
      assertThat(text(p.toServer.callAsync(2, bytes(0)).join())).isEqualTo("later");
      assertThat(failure(() -> p.toServer.call(3, bytes(0))).detail()).isEqualTo("no such key");
      p.server.handle(1, null);
      assertThat(status(p.toServer.callAsync(1, bytes(0)))).isEqualTo(Status.REFUSED);
    });
  }

  @Test
  void exposedMemoryIsWrittenReadAndUpdated() throws Exception {
    run(p -> {
      try (Arena arena = p.server.newArena()) {
        MemorySegment memory = arena.allocate(8 + LARGE, 8);
        try (SharedExposure exposure = p.server.expose(memory, EnumSet.allOf(Right.class))) {
          RemoteRegion region = RemoteRegion.of(exposure.descriptor());
          p.toServer.write(random(LARGE), region, 8);
          MemorySegment back = bytes(LARGE);
          p.toServer.read(back, region, 8);
          assertSame(back, random(LARGE));
          assertThat(p.toServer.fetchAndAdd(region, 0, 5)).isZero();
          assertThat(p.toServer.compareAndSwap(region, 0, 5, 9)).isEqualTo(5);
          assertThatThrownBy(() -> p.toServer.readAsync(back, region, 9).join())
              .isInstanceOf(IndexOutOfBoundsException.class);
          exposure.revokeAsync().join();
        }
        assertThat(memory.get(JAVA_LONG, 0)).isEqualTo(9);
      }
    });
  }

  @Test
  void blockingCallsTakeConfinedMemoryAndOthersRefuseIt() throws Exception {
    run(p -> {
      try (Arena arena = Arena.ofConfined()) {
        MemorySegment confined = arena.allocate(LARGE);
        var send = p.toServer.sendAsync(1, random(LARGE));
        p.server.receive(1, confined);
        send.join();
        MemorySegment back = bytes(LARGE);
        var receive = p.client.receiveAsync(2, back);
        p.toClient.send(2, confined);
        receive.join();
        assertSame(back, random(LARGE));
        assertThatThrownBy(() -> p.toServer.sendAsync(1, confined).join())
            .isInstanceOf(WrongThreadException.class);
        assertThatThrownBy(() -> p.server.expose(confined, Set.of(Right.READ)))
            .isInstanceOf(WrongThreadException.class);
        assertThatThrownBy(() -> p.fork(() -> p.server.receive(1, confined)).result().join())
            .hasCauseInstanceOf(WrongThreadException.class);
        assertThatThrownBy(() -> p.server.receive(1, confined.asReadOnly()))
            .isInstanceOf(IllegalArgumentException.class);
      }
    });
  }

  @Test
  void confinedMemoryLeavesNothingInACacheOfRawMemory() throws Exception {
    run(
        Settings.builder().cacheRawMemory(true),
        p -> {
          for (byte round = 1; round <= 3; round++) {
            try (Arena arena = Arena.ofConfined()) {
              MemorySegment sent = arena.allocate(1 << 20).fill(round);
              try (Buffer got = p.server.allocate(1 << 20)) {
                var receive = p.server.receiveAsync(1, got.segment());
                p.toServer.send(1, sent);
                receive.join();
                assertSame(got.segment(), sent);
              }
            }
          }
          assertThat(p.client.statistics().cacheMisses()).isPositive();
          assertThat(p.client.statistics().cacheHits()).isZero();
        });
  }

  @Test
  void arenaAndBufferMayBeClosedUnderSendsThatHaveYetToStart() throws Exception {
    run(
        Settings.builder().maxQueuedSends(1),
        p -> {
          List<CompletableFuture<Void>> sends = new ArrayList<>();
          sends.add(p.toServer.sendAsync(0, random(LARGE)));
          MemorySegment gone;
          try (Arena arena = p.client.newArena();
              Buffer buffer = p.client.allocate(LARGE)) {
            gone = arena.allocate(LARGE).copyFrom(random(LARGE));
            sends.add(p.toServer.sendAsync(1, gone));
            sends.add(p.toServer.sendAsync(2, buffer.segment().copyFrom(random(LARGE))));
          }
          assertThat(gone.scope().isAlive()).isFalse();
          try (Arena nextOwner = p.client.newArena()) {
            nextOwner.allocate(LARGE);
            nextOwner.allocate(LARGE);
          }
          for (int tag = 0; tag < 3; tag++) {
            MemorySegment got = bytes(LARGE);
            p.server.receive(tag, got);
            assertSame(got, random(LARGE));
          }
          sends.forEach(CompletableFuture::join);
          p.until(() -> p.client.statistics().liveBuffers() == 0);
        });
  }

  @Test
  void eachThreadKeepsItsOrderThroughABusyWorker() throws Exception {
    run(
        Settings.builder().maxQueuedSends(2),
        p -> {
          int threads = 4;
          int each = 100;
          List<CompletableFuture<?>> senders = new ArrayList<>();
          for (int t = 0; t < threads; t++) {
            long base = (long) t << 32;
            senders.add(
                p.fork(
                        () -> {
                          List<CompletableFuture<Void>> sends = new ArrayList<>();
                          for (int i = 0; i < each; i++) {
                            sends.add(
                                p.toServer.sendAsync(base + i, bytes(i % 25 == 0 ? LARGE : 8)));
                          }
                          sends.forEach(CompletableFuture::join);
                          return true;
                        })
                    .result());
          }
          int[] next = new int[threads];
          for (int i = 0; i < threads * each; i++) {
            long tag = p.server.discard(0, Inbox.ANY_TAG).tag();
            assertThat((int) tag).isEqualTo(next[(int) (tag >> 32)]++);
          }
          senders.forEach(CompletableFuture::join);
        });
  }

  @Test
  void receivesKeepTheirOrderThroughABusyWorker() throws Exception {
    run(
        Settings.builder().maxRequests(2),
        p -> {
          List<CompletableFuture<SharedMessage>> receives = new ArrayList<>();
          for (int i = 0; i < 10; i++) {
            receives.add(p.server.discardAsync(0, Inbox.ANY_TAG));
          }
          for (int i = 0; i < 10; i++) {
            p.toServer.send(i, bytes(1));
          }
          for (int i = 0; i < 10; i++) {
            assertThat(receives.get(i).join().tag()).isEqualTo(i);
          }
        });
  }

  @Test
  void limitOnReceivesIsTheirOwnHoweverFewHaveStarted() throws Exception {
    run(
        Settings.builder().maxQueuedSends(1).maxRequests(500),
        p -> {
          List<CompletableFuture<?>> receives = new ArrayList<>();
          // None can start while a callback holds the progress thread.
          p.server.handle(
              1,
              call -> {
                for (int tag = 0; tag < 500 + 1024; tag++) {
                  receives.add(p.server.discardAsync(tag, Inbox.EXACT));
                }
                call.reply(bytes(0));
              });
          p.toServer.call(1, bytes(0));
          assertThatThrownBy(() -> p.server.discardAsync(0, Inbox.EXACT).join())
              .isInstanceOf(LimitException.class)
              .hasMessageContaining("maxRequests");
          p.toServer.send(0, bytes(1));
          receives.getFirst().join();
          assertThat(p.server.discardAsync(0, Inbox.EXACT).cancel(false)).isTrue();
        });
  }

  @Test
  void stuckEndpointRefusesAsynchronousCallsAndHoldsUpNobodyElse() throws Exception {
    run(
        Settings.builder().maxQueuedSends(1),
        p -> {
          List<CompletableFuture<Void>> sends = new ArrayList<>();
          sends.add(p.toServer.sendAsync(0, bytes(LARGE)));
          p.until(() -> p.server.peek(0, Inbox.EXACT) != null);
          for (int i = 0; i < 1024; i++) {
            sends.add(p.toServer.sendAsync(1, bytes(1)));
          }
          assertThatThrownBy(() -> p.toServer.sendAsync(1, bytes(1)).join())
              .isInstanceOf(LimitException.class)
              .hasMessageContaining("maxQueuedSends");
          var blocked =
              p.fork(() -> {
                p.toServer.send(2, bytes(1));
                return true;
              });
          p.until(() -> p.client.describePending().contains("send of tag 2"));
          p.client.connect(p.listener.address()).send(3, bytes(1));
          p.server.discard(3, Inbox.EXACT);
          assertThat(blocked.result()).isNotDone();
          p.server.discard(0, Inbox.EXACT);
          blocked.result().join();
          sends.forEach(CompletableFuture::join);
          p.toServer.sendAsync(1, bytes(1)).join();
        });
  }
}
