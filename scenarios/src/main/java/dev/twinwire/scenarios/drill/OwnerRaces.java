package dev.twinwire.scenarios.drill;

import static dev.twinwire.scenarios.drill.Rig.PROMPTLY;
import static dev.twinwire.scenarios.drill.Rig.SECOND;

import dev.twinwire.Buffer;
import dev.twinwire.Completion;
import dev.twinwire.Endpoint;
import dev.twinwire.Inbox;
import dev.twinwire.LeakException;
import dev.twinwire.LimitException;
import dev.twinwire.RequestFailedException;
import dev.twinwire.Result;
import dev.twinwire.Right;
import dev.twinwire.SharedWorker;
import dev.twinwire.Status;
import dev.twinwire.Twinwire;
import dev.twinwire.Worker;
import dev.twinwire.scenarios.harness.Check;
import dev.twinwire.scenarios.harness.Dice;
import dev.twinwire.scenarios.harness.Payload;
import dev.twinwire.sim.Program;
import dev.twinwire.sim.SimNode;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ExecutorService;

/**
 * Races around what has an owner: a context's workers and pin budget, and a bare worker's thread.
 */
final class OwnerRaces {
  private static final int PIN_LIMIT = 1 << 20;

  private final Rig rig;
  private final Dice dice;
  private final Twinwire context;
  private final SimNode node;
  private final List<Runnable> closedChecks = new ArrayList<>();
  private boolean closing;
  private int bareWorkers;

  OwnerRaces(Rig rig) {
    this.rig = rig;
    dice = rig.dice;
    context = rig.context(settings -> settings.pinLimitBytes(PIN_LIMIT));
    node = rig.node();
  }

  /** Threads open things in a context and use up its pin budget, while another closes it. */
  void context() throws Exception {
    boolean leaks = dice.oneIn(4);
    if (leaks) {
      var _ = context.newSharedWorker().allocate(8);
    }
    rig.together(() -> closeContext(leaks), this::open, this::open, this::open);
    closedChecks.forEach(Runnable::run);
    Check.throwing(IllegalStateException.class, "a worker of a closed context", context::newWorker);
  }

  private void closeContext(boolean leaks) {
    rig.sleep(dice.magnitude(20_000) * 1000);
    closing = true;
    try {
      context.close();
      Check.that(!leaks, "a context reports its worker's leak");
    } catch (LeakException e) {
      Check.that(leaks || bareWorkers > 0, "this is not thrown: " + e);
    }
  }

  private void open() {
    try {
      switch (dice.below(4)) {
        case 0 -> {
          SharedWorker worker = context.newSharedWorker();
          closedChecks.add(() ->
              Check.throwing(
                  IllegalStateException.class,
                  "a worker that outlasts its context",
                  () -> worker.allocate(8)));
        }
        case 1 -> {
          ExecutorService executor = context.newScheduledExecutor(1);
          closedChecks.add(
              () -> Check.that(executor.isShutdown(), "no executor outlasts its context"));
        }
        default -> pinAll();
      }
    } catch (IllegalStateException e) {
      Check.that(closing, "this is not thrown before the close: " + e);
    } catch (LimitException e) {
      Check.that(bareWorkers > 0, "this is not thrown with the budget unused: " + e);
    }
  }

  private void pinAll() {
    bareWorkers++;
    List<Buffer> buffers = new ArrayList<>();
    try (Worker worker = context.newWorker()) {
      try {
        for (int i = 0; i < 8; i++) {
          buffers.add(worker.allocate(PIN_LIMIT / 4));
          Check.atMost(PIN_LIMIT, context.pinnedBytes(), "the bytes that a context pins");
        }
        Check.that(false, "the pin limit ends the allocations");
      } finally {
        buffers.forEach(Buffer::close);
      }
    }
  }

  /** A thread waits in its bare worker, and others send to it, wake it and interrupt it. */
  void bareWorker() throws Exception {
    SharedWorker peer = rig.context(settings -> settings).newSharedWorker();
    var listener = peer.listen(0);
    Worker worker = context.newWorker();
    Endpoint endpoint = worker.connect(listener.address());
    worker.await(endpoint.connectRequest()).orThrow();
    var back = listener.accept();
    for (long tag = dice.between(2, 5); tag > 0; tag--) {
      long key = tag;
      int size = (int) dice.of(8, 5000);
      MemorySegment into = Payload.blank(size);
      switch (dice.below(4)) {
        case 0 -> wake(worker);
        case 1 -> invalidate(worker, endpoint, peer, key);
        case 2 -> giveUp(worker, endpoint.receive(-key, into, Completion.IGNORE));
        default -> {
          long request = endpoint.receive(key, into, Completion.IGNORE);
          var _ = back.sendAsync(key, Payload.of(key, size));
          long start = rig.now();
          Result result = worker.await(request).orThrow();
          Check.atMost(PROMPTLY, rig.now() - start, "nanoseconds for a receive");
          // Later requests reuse its object.
          worker.await(endpoint.flush(Completion.IGNORE));
          giveUp(worker, worker.discard(-key, Inbox.EXACT, Completion.IGNORE));
          Check.equal(
              List.of(request, key, (long) size, endpoint, Status.DONE),
              List.of(
                  result.request(),
                  result.tag(),
                  result.length(),
                  result.endpoint(),
                  result.status()),
              "the result of an await");
          Payload.verify(into, key);
          Check.throwing(
              IllegalArgumentException.class, "a second await", () -> worker.await(request));
        }
      }
    }
    List<Runnable> uses = uses(worker, endpoint);
    rig.together(
        () -> {},
        () -> {
          uses.forEach(
              use -> Check.throwing(WrongThreadException.class, "a foreign thread's call", use));
          List.<Runnable>of(
                  worker::progress,
                  worker::close,
                  worker::describePending,
                  () -> worker.cancel(1),
                  () -> worker.setTimeout(1, 1))
              .forEach(use ->
                  Check.throwing(WrongThreadException.class, "a foreign thread's call", use));
        });
    // A close waits for its peers even so, and keeps the flag.
    Thread.currentThread().interrupt();
    worker.close();
    Check.that(
        Thread.interrupted() && worker.progress() == 0,
        "a closed worker keeps an interrupt, and does nothing");
    uses.forEach(
        use -> Check.throwing(IllegalStateException.class, "a call of a closed worker", use));
    worker.wake();
  }

  private static List<Runnable> uses(Worker worker, Endpoint endpoint) {
    MemorySegment memory = Payload.blank(8);
    return List.of(
        () -> worker.allocate(8),
        () -> worker.newArena().close(),
        () -> worker.listen(0, incoming -> incoming.reject("")),
        () -> worker.connect(endpoint.remoteAddress()),
        () -> worker.expose(Arena.ofAuto().allocate(8), Set.of(Right.READ)),
        () -> worker.handle(1, null),
        () -> worker.handleLent(1, _ -> {}),
        () -> worker.receive(1, memory, Completion.IGNORE),
        () -> worker.receive(1, Inbox.EXACT, List.of(memory), Completion.IGNORE),
        () -> worker.claim(1, Inbox.EXACT, Completion.IGNORE),
        () -> worker.discard(1, Inbox.EXACT, Completion.IGNORE),
        () -> worker.peek(1, Inbox.EXACT),
        () -> worker.tryClaim(1, Inbox.EXACT),
        () -> worker.awaitWork(1),
        () -> endpoint.send(1, memory, Completion.IGNORE),
        () -> endpoint.send(1, List.of(memory), Completion.IGNORE),
        () -> endpoint.call(1, memory, Completion.IGNORE),
        () -> endpoint.call(1, memory, memory, Completion.IGNORE),
        () -> endpoint.call(1, List.of(memory), List.of(memory), Completion.IGNORE),
        () -> endpoint.flush(Completion.IGNORE));
  }

  private void wake(Worker worker) throws Exception {
    boolean[] woken = {false};
    rig.together(
        () ->
            rig.within(
                PROMPTLY,
                "a wake-up",
                () -> {
                  while (!woken[0]) {
                    if (worker.progress() == 0 && !woken[0]) {
                      worker.awaitWork(Long.MAX_VALUE);
                    }
                  }
                }),
        () -> {
          rig.dawdle();
          woken[0] = true;
          worker.wake();
        });
  }

  /** Ends a request that nothing matches, by its deadline or by an interrupt of its await. */
  private void giveUp(Worker worker, long request) {
    Thread owner = Thread.currentThread();
    boolean interrupts = dice.oneIn(2);
    long due = rig.now() + dice.of(0, 1000, 500_000, 2 * SECOND);
    worker.setTimeout(request, interrupts ? Long.MAX_VALUE : due - rig.now());
    if (interrupts) {
      // A sleep on the device takes no notice of an interrupt.
      rig.start(
          "an interrupt",
          () -> {
            rig.sleep(Math.max(0, due - rig.now()));
            owner.interrupt();
            worker.wake();
          });
    }
    Result result = worker.await(request);
    Check.that(rig.now() >= due && rig.now() < due + PROMPTLY, "an await ends at its time");
    Check.equal(interrupts, Thread.interrupted(), "the interrupt flag after an await");
    RequestFailedException failed =
        Check.throwing(RequestFailedException.class, "orThrow", result::orThrow);
    Check.that(
        failed.status().equals(interrupts ? Status.CANCELLED : Status.TIMED_OUT)
            && failed.isSafeToRetry(),
        "an await does not end as " + failed);
  }

  /** Threads invalidate cached memory at once, and none of their invalidations is lost. */
  private void invalidate(Worker worker, Endpoint endpoint, SharedWorker peer, long tag) {
    List<Program> invalidators = new ArrayList<>();
    try (Arena arena = node.newArena()) {
      List<MemorySegment> cached = new ArrayList<>();
      for (int i = 0; i < 3; i++) {
        cached.add(arena.allocate(64 << 10, 4096).asSlice(0, 5000));
        var _ = peer.receiveAsync(tag, Payload.blank(5000));
        worker.await(endpoint.send(tag, cached.getLast(), Completion.IGNORE)).orThrow();
      }
      Check.atLeast(1, worker.statistics().cacheEntries(), "cached registrations");
      cached.forEach(memory ->
          invalidators.add(rig.start("an invalidation", () -> worker.invalidate(memory))));
      while (!invalidators.stream().allMatch(Program::isDone) || worker.progress() > 0) {
        worker.progress();
        rig.sleep(50_000);
      }
      Check.equal(
          0, worker.statistics().cacheEntries(), "registrations that outlast their invalidation");
    }
  }
}
