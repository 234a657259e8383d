package dev.twinwire;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.twinwire.sim.Profile;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Misuse throws with a remedy, starts nothing, and leaves a worker that closes clean. */
class MisuseTest {
  private final Pair pair = new Pair();
  private final MemorySegment heap = MemorySegment.ofArray(new byte[16]);

  @AfterEach
  void nothingWasStarted() {
    assertThat(pair.left.statistics().liveRequests()).isZero();
    pair.close();
  }

  @Test
  void aRangeOutsideItsSegmentIsRefused() {
    refused(
        () -> pair.toRight.send(0, heap, 8, 9, Completion.IGNORE),
        IndexOutOfBoundsException.class,
        "");
    refused(
        () -> pair.left.receive(0, 0, heap, -1, 1, Completion.IGNORE),
        IndexOutOfBoundsException.class,
        "");
  }

  @Test
  void readOnlyMemoryCannotReceive() {
    refused(
        () -> pair.left.receive(0, heap.asReadOnly(), Completion.IGNORE),
        IllegalArgumentException.class,
        "read-only");
  }

  @Test
  void aClosedArenaIsRefusedEvenAsTheLastPart() {
    MemorySegment dead;
    try (Arena arena = Arena.ofConfined()) {
      dead = arena.allocate(8);
    }
    try (Buffer first = pair.left.allocate(8)) {
      refused(
          () -> pair.toRight.send(0, List.of(first.segment(), dead), Completion.IGNORE),
          IllegalStateException.class,
          "arena is closed");
    }
  }

  @Test
  void aFreedBufferCannotBeUsedOrFreedAgainEvenAfterItsBlockIsReused() {
    Buffer buffer = pair.left.allocate(100);
    buffer.close();
    refused(
        () -> pair.toRight.send(0, buffer.segment(), Completion.IGNORE),
        IllegalStateException.class,
        "freed");
    try (Buffer next = pair.left.allocate(100)) {
      assertThat(next.segment().address()).isEqualTo(buffer.segment().address());
      refused(buffer::close, IllegalStateException.class, "already been freed");
    }
  }

  @Test
  void anotherThreadIsRefused() {
    var attempt = CompletableFuture.runAsync(() -> pair.toRight.send(0, heap, Completion.IGNORE));
    assertThatThrownBy(attempt::join)
        .cause()
        .isInstanceOf(WrongThreadException.class)
        .hasMessageContaining("SharedWorker");
  }

  @Test
  void aClaimIsUsedOnce() {
    pair.toLeft.send(3, heap, Completion.IGNORE);
    pair.until(() -> pair.left.peek(3, Inbox.EXACT) != null);
    Claim claim = pair.left.tryClaim(3, Inbox.EXACT);
    pair.left.await(claim.discard(Completion.IGNORE));
    refused(() -> claim.discard(Completion.IGNORE), IllegalStateException.class, "use it once");
  }

  @Test
  void aCallbackCannotWait() {
    List<Throwable> thrown = new ArrayList<>();
    pair.left.await(
        pair.toRight.send(0, heap, _ -> thrown.add(catchThrowable(pair.left::progress))));
    assertThat(thrown).singleElement().isInstanceOf(IllegalStateException.class);
  }

  @Test
  void onlyAPendingRequestCanBeAwaited() {
    long id = pair.toRight.send(0, heap, Completion.IGNORE);
    pair.left.await(id);
    refused(() -> pair.left.await(id), IllegalArgumentException.class, "not pending");
    refused(() -> pair.left.await(Worker.BUSY), IllegalArgumentException.class, "busy");
    assertThat(pair.left.cancel(id)).isFalse();
  }

  @Test
  void oneSidedSlipsAreCaughtHere() {
    try (Buffer memory = pair.right.allocate(64);
        Exposure exposure = pair.right.expose(memory.segment(), Set.of(Right.READ, Right.ATOMIC))) {
      RemoteRegion region = RemoteRegion.of(exposure.descriptor());
      refused(
          () -> pair.toRight.read(heap, 0, 16, region, 49, Completion.IGNORE),
          IndexOutOfBoundsException.class,
          "outside");
      refused(
          () -> pair.toRight.write(heap, 0, 16, region, 0, Completion.IGNORE),
          IllegalArgumentException.class,
          "WRITE");
      refused(
          () -> pair.toRight.fetchAndAdd(region, 4, 1, Completion.IGNORE),
          IllegalArgumentException.class,
          "multiple of 8");
      assertThat(
              pair.left
                  .await(pair.toRight.read(heap, 0, 16, region, 48, Completion.IGNORE))
                  .isDone())
          .isTrue();
    }
  }

  @Test
  void badConnectsAndSettingsAreRefused() {
    refused(
        () -> pair.left.connect(InetSocketAddress.createUnresolved("nowhere.invalid", 1)),
        IllegalArgumentException.class,
        "known host");
    refused(
        () -> pair.left.connect(pair.toRight.remoteAddress(), new byte[4097], Completion.IGNORE),
        IllegalArgumentException.class,
        "4096");
    refused(
        () -> Settings.builder().packetWindow(1),
        IllegalArgumentException.class,
        "packetWindow must be 2 to 1024");
    refused(
        () -> Settings.builder().peerTimeout(Duration.ZERO),
        IllegalArgumentException.class,
        "peerTimeout");
  }

  @Test
  void aBufferOverThePinLimitNamesTheLimitTheNeedAndTheFix() {
    try (Pair small = new Pair(Profile.rxe().withPinLimit(8 << 20), Settings.defaults())) {
      long before = small.left.statistics().pinnedBytes();
      assertThatThrownBy(() -> small.left.allocate(9 << 20))
          .isInstanceOf(LimitException.class)
          .hasMessageContainingAll("9437184", "7340032", "ulimit -l");
      assertThat(small.left.statistics().pinnedBytes()).isEqualTo(before);
    }
  }

  @Test
  void theAuditNamesALeakedBufferAndStillFreesIt() {
    Buffer leaked = pair.left.allocate(12_345);
    refused(pair.left::close, LeakException.class, "12345 bytes");
    assertThat(leaked.segment().scope().isAlive()).isFalse();
    assertThat(pair.left.statistics().pinnedBytes()).isZero();
    refused(() -> pair.left.allocate(1), IllegalStateException.class, "closed");
  }

  @Test
  void aBufferThatMayOutliveItsWorkerIsNoLeakAndStaysMappedUntilItsClose() {
    Buffer first = pair.left.allocate(4096);
    Buffer second = pair.left.allocate(4096);
    first.outliveWorker();
    second.outliveWorker();
    second.outliveWorker();
    pair.left.close();
    assertThat(pair.left.statistics().pinnedBytes()).isZero();

    first.close();
    assertThat(second.segment().scope().isAlive()).isTrue();
    second.close();
    assertThat(second.segment().scope().isAlive()).isFalse();
  }

  @Test
  void theNextOwnerOfABlockThatCouldOutliveItsWorkerIsAudited() {
    Buffer lasting = pair.left.allocate(4096);
    lasting.outliveWorker();
    lasting.close();
    refused(lasting::outliveWorker, IllegalStateException.class, "freed");
    Buffer leaked = pair.left.allocate(4096);
    assertThat(leaked.segment().address()).isEqualTo(lasting.segment().address());
    refused(pair.left::close, LeakException.class, "4096 bytes");
  }

  @Test
  void anArenaThatOutlivesItsWorkerThrowsInsteadOfCrashing() {
    try (Arena arena = pair.left.newArena()) {
      MemorySegment memory = arena.allocate(4096);
      refused(pair.left::close, LeakException.class, "4096 bytes");
      refused(() -> memory.fill((byte) 1), IllegalStateException.class, "closed");
    }
  }

  private static void refused(ThrowingCallable call, Class<?> type, String words) {
    assertThatThrownBy(call).isInstanceOf(type).hasMessageContaining(words);
  }
}
