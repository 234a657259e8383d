package dev.twinwire.scenarios.drill;

import static dev.twinwire.scenarios.drill.Rig.PROMPTLY;

import dev.twinwire.Buffer;
import dev.twinwire.Effect;
import dev.twinwire.LeakException;
import dev.twinwire.RequestFailedException;
import dev.twinwire.SharedCall;
import dev.twinwire.SharedClaim;
import dev.twinwire.SharedEndpoint;
import dev.twinwire.SharedListener;
import dev.twinwire.SharedWorker;
import dev.twinwire.Status;
import dev.twinwire.Twinwire;
import dev.twinwire.scenarios.harness.Check;
import dev.twinwire.scenarios.harness.Dice;
import dev.twinwire.scenarios.harness.Payload;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;

/** Threads use two shared workers at once, and often the same request, call or buffer. */
final class TrafficRace {
  private static final int LENT = 1;
  private static final int BLOCKING = 2;
  private static final int KEPT = 3;
  private static final int CONTESTED = 4;

  private final Rig rig;
  private final Dice dice;
  private final Twinwire context;
  private final SharedWorker client;
  private final SharedWorker server;
  private final SharedListener listener;
  private final SharedEndpoint there;
  private final SharedEndpoint back;
  private final List<CompletableFuture<?>> futures = new ArrayList<>();
  private long tags;

  /** Once something has begun to close, a move may fail. It must still end. */
  private boolean ending;

  /** Whether a move has had the client's pool memory, which a close may then find. */
  private boolean mayLeak;

  TrafficRace(Rig rig) {
    this.rig = rig;
    dice = rig.dice;
    int queued = (int) dice.of(1, 2, 64);
    context = rig.context(settings -> settings.maxQueuedSends(queued));
    client = context.newSharedWorker();
    server = rig.context(settings -> settings).newSharedWorker();
    listener = server.listen(0);
    there = client.connectAsync(listener.address(), new byte[0]).join();
    back = listener.acceptAsync().join();
    server.handleLent(LENT, call -> call.reply(call.body()));
    server.handleBlocking(BLOCKING, call -> call.reply(call.body()));
    server.handle(KEPT, call -> rig.start("a late answer", () -> call.reply(call.body())));
    server.handle(CONTESTED, call -> rig.start("two answers", () -> contest(call)));
  }

  void calm() throws Exception {
    rig.together(this::moves, several(dice.below(3), this::moves));
    rig.sleep(PROMPTLY);
    Check.equal("", client.describePending() + server.describePending(), "what is left pending");
  }

  void closing() throws Exception {
    rig.together(
        () -> rig.together(this::close, several(dice.below(2), this::close)),
        several(1 + dice.below(3), this::moves));
    quietly(client::close);
    server.close();
    Check.that(
        futures.stream().allMatch(CompletableFuture::isDone), "a close leaves no future pending");
  }

  private static Rig.Task[] several(int count, Rig.Task task) {
    return Collections.nCopies(count, task).toArray(Rig.Task[]::new);
  }

  private void close() throws Exception {
    rig.dawdle();
    ending = true;
    Rig.Task close =
        dice.of(
            List.<Rig.Task>of(
                client::close,
                client::close,
                client::close,
                server::close,
                context::close,
                there::close,
                there::abort,
                back::close,
                listener::close));
    rig.within(Rig.CLOSE_TIMEOUT + PROMPTLY, "a close", () -> quietly(close));
  }

  private void quietly(Rig.Task close) throws Exception {
    try {
      close.run();
    } catch (LeakException e) {
      Check.that(mayLeak, "this is not thrown: " + e);
    }
  }

  private void moves() throws Exception {
    List<Rig.Task> all =
        List.of(
            this::exchange,
            this::exchange,
            this::call,
            this::call,
            this::giveUp,
            this::giveUp,
            this::claim,
            this::free,
            this::connect,
            this::flush);
    Rig.Task favourite = dice.of(all);
    for (long left = dice.between(1, 5); left > 0; left--) {
      long start = rig.now();
      try {
        (dice.oneIn(2) ? favourite : dice.of(all)).run();
      } catch (RequestFailedException | CompletionException | IllegalStateException e) {
        if (!ending) {
          throw e;
        }
      }
      Check.atMost(
          PROMPTLY + (ending ? 2 * Rig.CLOSE_TIMEOUT : 0),
          rig.now() - start,
          "nanoseconds for a move");
    }
  }

  private <T> CompletableFuture<T> track(CompletableFuture<T> future) {
    futures.add(future);
    return future;
  }

  private int size() {
    return (int) dice.of(8, 8, 500, 2000);
  }

  /** One thread's messages keep their order. */
  private void exchange() throws Exception {
    long tag = ++tags;
    int size = size();
    List<MemorySegment> targets = new ArrayList<>();
    List<CompletableFuture<?>> receives = new ArrayList<>();
    for (long i = dice.between(1, 3); i > 0; i--) {
      targets.add(Payload.blank(size));
      receives.add(track(back.receiveAsync(tag, targets.getLast())));
    }
    for (int i = 0; i < targets.size(); i++) {
      if (dice.oneIn(3)) {
        there.send(tag, Payload.of(tag + i, size));
      } else {
        var _ = track(there.sendAsync(tag, Payload.of(tag + i, size)));
      }
    }
    CompletableFuture<?> last = receives.getLast();
    rig.together(
        () -> receives.forEach(CompletableFuture::join),
        several(dice.below(3), () -> last.handle((_, _) -> true).get()));
    for (int i = 0; i < targets.size(); i++) {
      Payload.verify(targets.get(i), tag + i);
    }
  }

  private void call() throws InterruptedException {
    long key = ++tags;
    int handler = (int) dice.of(LENT, BLOCKING, KEPT, CONTESTED);
    MemorySegment body = Payload.of(key, size());
    try {
      MemorySegment reply =
          dice.oneIn(2) ? there.call(handler, body) : track(there.callAsync(handler, body)).join();
      Check.equal(-1, body.mismatch(reply), "the first byte in which a reply differs");
    } catch (RequestFailedException | CompletionException e) {
      RequestFailedException failed =
          (RequestFailedException) (e instanceof CompletionException ? e.getCause() : e);
      if (handler != CONTESTED || failed == null || failed.errorCode() != CONTESTED) {
        throw e;
      }
    }
  }

  private void contest(SharedCall call) throws Exception {
    once("an answer", () -> call.reply(call.body()), () -> call.fail(CONTESTED, "too slow"));
  }

  /** Has two threads do what may be done once. */
  private void once(String what, Rig.Task one, Rig.Task other) throws Exception {
    List<Rig.Task> winners = new ArrayList<>();
    rig.together(() -> attempt(one, winners), () -> attempt(other, winners));
    Check.that(
        winners.size() == 1 || (ending && winners.isEmpty()),
        "one of two threads succeeds with " + what);
  }

  private static void attempt(Rig.Task task, List<Rig.Task> winners) throws Exception {
    try {
      task.run();
      winners.add(task);
    } catch (IllegalStateException _) {
      // The other came first.
    }
  }

  /** A receive is given up as its message comes, and gets it or leaves it for the next. */
  private void giveUp() throws Exception {
    long tag = ++tags;
    MemorySegment into = Payload.blank(8);
    boolean[] got = {false};
    rig.together(
        () ->
            got[0] = dice.oneIn(3) ? receiveUntilInterrupted(tag, into) : receiveBriefly(tag, into),
        () -> {
          rig.dawdle();
          var _ = track(there.sendAsync(tag, Payload.of(tag, 8)));
        });
    if (!got[0]) {
      Payload.verifyUntouched(into);
      back.receive(tag, into);
    }
    Payload.verify(into, tag);
  }

  private boolean receiveBriefly(long tag, MemorySegment into) throws Exception {
    CompletableFuture<?> receive = track(back.receiveAsync(tag, into));
    rig.dawdle();
    Rig.Task end =
        () -> {
          if (dice.oneIn(2)) {
            var _ = receive.orTimeout(dice.magnitude(1000), TimeUnit.MICROSECONDS);
          } else {
            boolean cancelled = receive.cancel(false);
            Check.that(
                receive.isDone() && cancelled == receive.isCancelled(),
                "a cancel tells the outcome");
          }
        };
    rig.together(end, several(dice.below(2), end));
    return receive.handle((_, thrown) -> thrown == null).join();
  }

  private boolean receiveUntilInterrupted(long tag, MemorySegment into) throws Exception {
    Thread receiver = Thread.currentThread();
    var interrupter =
        rig.start(
            "an interrupt",
            () -> {
              rig.dawdle();
              receiver.interrupt();
            });
    boolean thrown = false;
    try {
      back.receive(tag, into);
    } catch (InterruptedException e) {
      thrown = true;
      Check.that(
          !(e.getCause() instanceof RequestFailedException failed)
              || failed.effect() == Effect.NONE,
          "an interrupted receive of one packet has no effect");
    } finally {
      interrupter.join();
      Check.that(thrown != Thread.interrupted(), "an interrupt is either thrown or left set");
    }
    return !thrown;
  }

  private void claim() throws Exception {
    long tag = ++tags;
    int size = size();
    var _ = track(there.sendAsync(tag, Payload.of(tag, size)));
    SharedClaim claim = back.claim(tag, -1);
    MemorySegment into = Payload.blank(size);
    Rig.Task take =
        () -> {
          try {
            claim.receive(into);
          } catch (RequestFailedException e) {
            throw ending ? new IllegalStateException(e) : e;
          }
          Payload.verify(into, tag);
        };
    once("a claim", take, take);
  }

  private void free() throws Exception {
    mayLeak = true;
    if (dice.oneIn(2)) {
      Buffer buffer = client.allocate(size());
      once("the free of a buffer", buffer::close, buffer::close);
      return;
    }
    @SuppressWarnings("MustBeClosedChecker") // Two threads try to.
    Arena arena = client.newArena();
    Rig.Task allocate =
        () -> {
          try {
            arena.allocate(ValueLayout.JAVA_LONG);
          } catch (IllegalStateException closed) {
            // The close came first, or in the midst of it.
          }
        };
    rig.together(() -> once("the close of an arena", arena::close, arena::close), allocate);
  }

  private void connect() throws InterruptedException {
    SharedEndpoint extra =
        dice.oneIn(2)
            ? client.connect(listener.address())
            : client.reconnecting(
                listener.address().getAddress().getHostAddress(), listener.address().getPort());
    Duration patience = Duration.ofNanos(PROMPTLY);
    try (extra) {
      extra.withTimeout(patience).flush();
      listener
          .withTimeout(patience)
          .accept()
          .onFailure((peer, status, _) -> {
            rig.guard(() ->
                Check.that(ending || status.equals(Status.PEER_CLOSED), "a peer is not " + status));
            peer.close();
          });
    }
  }

  private void flush() throws InterruptedException {
    var _ = track(there.flushAsync());
    there.flush();
  }
}
