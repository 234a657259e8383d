package dev.twinwire.release.wire;

import static dev.twinwire.release.wire.Common.expect;
import static dev.twinwire.release.wire.Common.fill;
import static dev.twinwire.release.wire.Common.payload;
import static dev.twinwire.release.wire.Common.verify;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.twinwire.Buffer;
import dev.twinwire.Inbox;
import dev.twinwire.RemoteRegion;
import dev.twinwire.RequestFailedException;
import dev.twinwire.Right;
import dev.twinwire.Settings;
import dev.twinwire.SharedClaim;
import dev.twinwire.SharedEndpoint;
import dev.twinwire.SharedExposure;
import dev.twinwire.SharedListener;
import dev.twinwire.SharedMessage;
import dev.twinwire.SharedWorker;
import dev.twinwire.Status;
import dev.twinwire.Twinwire;
import java.lang.foreign.MemorySegment;
import java.net.InetSocketAddress;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;
import java.util.stream.LongStream;

/**
 * One connection that carries every protocol. The client asks and the server answers, and each
 * checks all bytes that reach it, so that a change to both halves of a version cannot cancel out.
 */
public final class Conversation {
  private static final int ROOM_BYTES = (3 << 20) + 1;
  private static final byte[] TOKEN = "twinwire".getBytes(StandardCharsets.UTF_8);
  private static final int BURST = 3 * Settings.defaults().maxUnexpectedMessages();
  private static final Duration HASTE = Duration.ofMillis(200);
  private static final long NAP_SECONDS = 3;

  private static final int ANSWER = 1;
  private static final int FAIL = 2;
  private static final int IGNORE = 3;
  private static final int MISSING = 4;
  private static final int NAP = 5;

  private static final long CUE = -1;
  private static final long DISCARDED = -2;
  private static final long TRUNCATED = -3;
  private static final long WITHDRAWN = -4;
  private static final long STOPPED = -5;

  private final SharedWorker worker;
  private final SharedEndpoint peer;
  private final MemorySegment pooled;
  private final MemorySegment heap = MemorySegment.ofArray(new byte[ROOM_BYTES]);

  private Conversation(SharedWorker worker, SharedEndpoint peer, MemorySegment pooled) {
    this.worker = worker;
    this.peer = peer.withTimeout(Duration.ofSeconds(30));
    this.pooled = pooled;
  }

  /** Serves one client, or with HOST:PORT is that client. */
  public static void main(String[] args) throws InterruptedException {
    try (Twinwire twinwire = Common.open();
        SharedWorker worker = twinwire.newSharedWorker();
        Buffer buffer = worker.allocate(ROOM_BYTES)) {
      if (args.length == 0) {
        new Conversation(worker, accept(worker), buffer.segment()).answer();
      } else {
        InetSocketAddress server = Common.address(args[0]);
        fails(Status.REFUSED, "wrong token", worker.connectAsync(server));
        new Conversation(worker, worker.connect(server, TOKEN), buffer.segment()).ask();
      }
    }
  }

  private static SharedEndpoint accept(SharedWorker worker) {
    worker.handle(
        ANSWER,
        call -> {
          long length = call.body().byteSize();
          verify(call.body(), length, length);
          call.reply(payload(~length, length + 1));
        });
    worker.handle(FAIL, call -> call.fail("as asked"));
    worker.handle(IGNORE, _ -> {});
    CompletableFuture<SharedEndpoint> accepted = new CompletableFuture<>();
    SharedListener listener =
        worker.listen(
            0,
            incoming -> {
              if (Arrays.equals(incoming.token(), TOKEN)) {
                accepted.complete(incoming.accept());
              } else {
                incoming.reject("wrong token");
              }
            });
    InetSocketAddress address = listener.address();
    System.out.println(
        "listening on " + address.getAddress().getHostAddress() + ":" + address.getPort());
    return accepted.join();
  }

  private void ask() throws InterruptedException {
    sendMessages();
    sendBurst();
    sendWhatIsStopped();
    sendWhatIsNotReceived();
    call();
    access();
    access();
    // Silence for long enough to be probed.
    Thread.sleep(Settings.defaults().keepaliveInterval().multipliedBy(5).dividedBy(2));
    peer.flush();
    cue();
    peer.closeAsync().join();
  }

  private void answer() throws InterruptedException {
    receiveMessages();
    receiveBurst();
    stop();
    turnDown();
    awaitCue();
    lend(worker.expose(pooled, EnumSet.allOf(Right.class)));
    lend(peer.expose(pooled, EnumSet.allOf(Right.class)));
    awaitCue();
    fails(Status.PEER_CLOSED, "", peer.receiveAsync(CUE, heap));
  }

  /** Returns the lengths around each power of two, and all at which a packet could just be full. */
  private static long[] lengths() {
    int packet = Settings.defaults().packetBytes();
    LongStream powers =
        LongStream.rangeClosed(0, 21)
            .flatMap(i -> LongStream.rangeClosed((1 << i) - 1, (1 << i) + 1));
    return LongStream.concat(powers, LongStream.range(packet - 80, packet)).toArray();
  }

  /** Large messages travel by key into pool memory, and in packets into the heap. */
  private void sendMessages() throws InterruptedException {
    for (MemorySegment memory : List.of(pooled, heap, heap, pooled)) {
      for (long length : lengths()) {
        peer.send(length, fill(memory.asSlice(0, length), length));
      }
    }
  }

  private void receiveMessages() throws InterruptedException {
    for (MemorySegment memory : List.of(pooled, pooled, heap, heap)) {
      for (long length : lengths()) {
        receive(length, length, memory);
      }
    }
  }

  /** More messages than the receiver has credits for, which queue up and share packets. */
  private void sendBurst() {
    List<CompletableFuture<Void>> sends = new ArrayList<>();
    for (int i = 0; i < BURST; i++) {
      sends.add(peer.sendAsync(i, payload(i, i % 100)));
    }
    sends.forEach(CompletableFuture::join);
  }

  private void receiveBurst() throws InterruptedException {
    // A lone peer gets the whole window, though it is greeted with less.
    int window = Settings.defaults().maxUnexpectedMessages();
    SharedClaim last = peer.claim(window - 1, Inbox.EXACT);
    expect((long) window, worker.statistics().unexpectedMessages(), "the messages held");
    last.discard();
    for (int i = 0; i < BURST; i++) {
      if (i != window - 1) {
        receive(i, i % 100, heap);
      }
    }
  }

  private void receive(long tag, long length, MemorySegment memory) throws InterruptedException {
    SharedMessage message = peer.receive(0, Inbox.ANY_TAG, memory);
    expect(tag, message.tag(), "the next tag");
    verify(memory.asSlice(0, message.length()), tag, length);
  }

  /** The nap holds this side's progress thread, so that the receiver gives up in mid-transfer. */
  private void sendWhatIsStopped() {
    worker.handle(
        NAP,
        call -> {
          new CompletableFuture<>().completeOnTimeout("", NAP_SECONDS, TimeUnit.SECONDS).join();
          call.reply(payload(0, 0));
        });
    fails(Status.WITHDRAWN, "", peer.sendAsync(STOPPED, pooled));
  }

  private void stop() throws InterruptedException {
    SharedClaim claim = peer.claim(STOPPED, Inbox.EXACT);
    CompletableFuture<?> nap = peer.callAsync(NAP, payload(0, 0));
    fails(Status.TIMED_OUT, "", claim.withTimeout(HASTE).receiveAsync(heap));
    nap.join();
  }

  private void sendWhatIsNotReceived() throws InterruptedException {
    peer.send(DISCARDED, pooled);
    peer.send(TRUNCATED, fill(pooled, TRUNCATED));
    fails(Status.TIMED_OUT, "", hasty().sendAsync(WITHDRAWN, pooled));
  }

  private void turnDown() throws InterruptedException {
    expect(
        (long) ROOM_BYTES, peer.discard(DISCARDED, Inbox.EXACT).length(), "the discarded length");
    fails(Status.TRUNCATED, "", peer.receiveAsync(TRUNCATED, pooled.asSlice(0, 100_000)));
  }

  private void call() throws InterruptedException {
    for (long length : lengths()) {
      verify(peer.call(ANSWER, payload(length, length)), ~length, length + 1);
    }
    fails(Status.REMOTE_ERROR, "as asked", peer.callAsync(FAIL, payload(0, 8)));
    fails(Status.REFUSED, "", peer.callAsync(MISSING, payload(0, 8)));
    fails(Status.TIMED_OUT, "", hasty().callAsync(IGNORE, payload(0, 8)));
    cue();
  }

  private void lend(SharedExposure exposure) throws InterruptedException {
    expect(true, peer.peek(WITHDRAWN, Inbox.EXACT) == null, "that a withdrawn message is gone");
    fill(pooled, 1).set(JAVA_LONG, 0, 40);
    peer.send(CUE, MemorySegment.ofArray(exposure.descriptor()));
    awaitCue();
    expect(-7L, pooled.get(JAVA_LONG, 0), "what the atomics left");
    verify(pooled.asSlice(Long.BYTES), 2, ROOM_BYTES - Long.BYTES);
    exposure.close();
  }

  private void access() throws InterruptedException {
    long length = peer.receive(CUE, heap).length();
    RemoteRegion region = RemoteRegion.of(heap.asSlice(0, length).toArray(JAVA_BYTE));
    expect((long) ROOM_BYTES, region.length(), "the region's length");
    expect(EnumSet.allOf(Right.class), region.rights(), "the region's rights");
    MemorySegment rest = pooled.asSlice(Long.BYTES).fill((byte) 0);
    peer.read(rest, region, Long.BYTES);
    expect(
        -1L,
        rest.mismatch(payload(1, ROOM_BYTES).asSlice(Long.BYTES)),
        "the first wrong byte read");
    expect(40L, peer.fetchAndAdd(region, 0, 2), "the number before the addition");
    expect(42L, peer.compareAndSwap(region, 0, 42, -7), "the number before the swap");
    peer.write(fill(rest, 2), region, Long.BYTES);
    cue();
  }

  private SharedEndpoint hasty() {
    return peer.withTimeout(HASTE);
  }

  private void cue() throws InterruptedException {
    peer.send(CUE, payload(0, 0));
  }

  private void awaitCue() throws InterruptedException {
    peer.receive(CUE, heap);
  }

  private static void fails(Status status, String text, CompletableFuture<?> request) {
    try {
      request.join();
    } catch (CompletionException e) {
      RequestFailedException failure = (RequestFailedException) e.getCause();
      expect(status, failure.status(), "the status in '" + failure.getMessage() + "'");
      expect(true, failure.getMessage().contains(text), "that '" + text + "' is in " + failure);
      return;
    }
    throw new AssertionError("a request should have ended as " + status + ", but is done");
  }
}
