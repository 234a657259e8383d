package dev.twinwire.scenarios.drill;

import dev.twinwire.Buffer;
import dev.twinwire.Claim;
import dev.twinwire.Completion;
import dev.twinwire.Endpoint;
import dev.twinwire.Exposure;
import dev.twinwire.Inbox;
import dev.twinwire.Incoming;
import dev.twinwire.LeakException;
import dev.twinwire.RemoteRegion;
import dev.twinwire.Result;
import dev.twinwire.Right;
import dev.twinwire.Statistics;
import dev.twinwire.Status;
import dev.twinwire.Twinwire;
import dev.twinwire.Worker;
import dev.twinwire.memory.MemoryClient;
import dev.twinwire.memory.MemoryServer;
import dev.twinwire.scenarios.harness.Check;
import dev.twinwire.scenarios.harness.Dice;
import dev.twinwire.scenarios.harness.Payload;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** A bare worker gets arguments at the edge of their rules, in any order, and goes on working. */
final class Arguments {
  private static final Completion IGNORE = Completion.IGNORE;

  private final Rig rig;
  private final Dice dice;
  private final Twinwire context;
  private final Worker worker;
  private final InetSocketAddress address;
  private final List<Incoming> decided = new ArrayList<>();
  private final List<Endpoint> accepted = new ArrayList<>();
  private final Endpoint endpoint;

  Arguments(Rig rig) {
    this.rig = rig;
    dice = rig.dice;
    rig.preemption.end();
    context = rig.context(settings -> settings.pinLimitBytes(32 << 20));
    worker = context.newWorker();
    address = worker.listen(0, this::accept).address();
    endpoint = worker.connect(address, new byte[(int) dice.of(0, 4096)], IGNORE);
    worker.await(endpoint.connectRequest()).orThrow();
  }

  private void accept(Incoming incoming) {
    accepted.add(incoming.accept());
    decided.add(incoming);
    rig.guard(() ->
        Check.throwing(
            IllegalStateException.class, "a second decision", () -> incoming.reject("")));
  }

  void run() throws Exception {
    List<Rig.Task> all =
        List.of(
            this::memory,
            this::memory,
            this::connections,
            this::arenas,
            this::exposures,
            this::results,
            this::invalidations,
            this::largeBodies,
            this::servers);
    for (int i = 0; i < 4; i++) {
      dice.of(all).run();
      exchange(Payload.of(i, 100));
    }
    counters();
    end();
  }

  private Result exchange(MemorySegment memory) {
    MemorySegment into = Payload.blank((int) memory.byteSize());
    long receive = worker.receive(1, into, IGNORE);
    endpoint.send(1, memory, IGNORE);
    Result result = worker.await(receive).orThrow();
    Check.equal(-1, memory.mismatch(into), "the first byte in which a message differs");
    worker.await(endpoint.flush(IGNORE));
    return result;
  }

  private static void illegal(String what, Runnable call) {
    Check.throwing(IllegalArgumentException.class, what, call);
  }

  private void connections() {
    illegal("a port out of range", () -> worker.listen((int) dice.of(-1, 65_536), this::accept));
    worker.listen(65_535, this::accept).close();
    illegal("port 0", () -> worker.connect(new InetSocketAddress(address.getAddress(), 0)));
    illegal("no address", () -> worker.connect(InetSocketAddress.createUnresolved("a", 1)));
    illegal("a long token", () -> worker.connect(address, new byte[4097], IGNORE));
    Check.throwing(IllegalStateException.class, "a late decision", decided.getFirst()::accept);
  }

  private void arenas() {
    MemorySegment memory;
    try (Arena arena = worker.newArena()) {
      illegal("a negative size", () -> arena.allocate(-1));
      illegal("an alignment", () -> arena.allocate(8, dice.of(0, 3, -8, Long.MIN_VALUE, 1 << 20)));
      long alignment = 1L << dice.below(13);
      arena.allocate(1).fill((byte) 1);
      memory = arena.allocate(dice.magnitude(5000), alignment);
      Check.that(
          memory.address() % alignment == 0
              && memory.scope().equals(arena.scope())
              && memory.mismatch(MemorySegment.ofArray(new byte[(int) memory.byteSize()])) < 0,
          "an arena's memory is aligned, zeroed and in its scope");
      exchange(Payload.fill(memory, 1));
    }
    Check.that(!memory.scope().isAlive(), "an arena's memory ends with it");
  }

  private void exposures() {
    try (Buffer buffer = worker.allocate(64)) {
      MemorySegment memory = buffer.segment().fill((byte) 0);
      Set<Right> all = Set.of(Right.values());
      illegal("no rights", () -> worker.expose(memory, Set.of()));
      illegal("no bytes", () -> worker.expose(memory.asSlice(0, 0), all));
      illegal("atomics out of line", () -> worker.expose(memory.asSlice(dice.between(1, 7)), all));
      Exposure exposure = worker.expose(memory.asSlice(0, 60), all);
      byte[] descriptor = exposure.descriptor();
      byte[] damaged = descriptor.clone();
      damaged[dice.below(damaged.length)] ^= (byte) (1 << dice.below(8));
      illegal("a damaged descriptor", () -> RemoteRegion.of(damaged));
      illegal(
          "part of a descriptor",
          () -> RemoteRegion.of(Arrays.copyOf(descriptor, dice.below(descriptor.length))));
      RemoteRegion region = RemoteRegion.of(descriptor);
      illegal(
          "an atomic out of line",
          () -> endpoint.fetchAndAdd(region, dice.between(1, 7), 1, IGNORE));
      Check.throwing(
          IndexOutOfBoundsException.class,
          "an atomic out of bounds",
          () -> endpoint.compareAndSwap(region, dice.of(-8, 56, Long.MAX_VALUE - 7), 0, 1, IGNORE));
      worker.await(endpoint.fetchAndAdd(region, 48, 1, IGNORE)).orThrow();
      worker.await(exposure.revoke(IGNORE)).orThrow();
    }
  }

  private void results() {
    Check.throwing(
        IllegalStateException.class, "the claim of a receive", exchange(Payload.of(1, 8))::claim);
    illegal("an await of nothing", () -> worker.await(Worker.BUSY));
  }

  /** Every call that takes memory refuses what it cannot use, and starts nothing. */
  private void memory() {
    List<MemorySegment> foreign = new ArrayList<>();
    rig.start(
        "an arena's owner",
        () -> {
          try (Arena arena = Arena.ofConfined()) {
            foreign.add(arena.allocate(8));
            rig.until("the calls with its memory", foreign::isEmpty);
          }
        });
    rig.until("another thread's memory", () -> !foreign.isEmpty());
    MemorySegment closed;
    try (Arena arena = Arena.ofConfined()) {
      closed = arena.allocate(8);
    }
    Buffer freed = worker.allocate(8);
    try (Buffer buffer = worker.allocate(8)) {
      MemorySegment gone = freed.segment();
      freed.close();
      MemorySegment good = buffer.segment();
      Exposure exposure = worker.expose(good, Set.of(Right.READ, Right.WRITE));
      RemoteRegion region = RemoteRegion.of(exposure.descriptor());
      endpoint.send(3, good, IGNORE);
      Claim claim = worker.await(worker.claim(3, Inbox.EXACT, IGNORE)).claim();
      worker.await(endpoint.flush(IGNORE));
      long live = worker.statistics().liveRequests();
      List<Consumer<MemorySegment>> writers =
          List.of(
              bad -> worker.receive(1, bad, IGNORE),
              bad -> endpoint.receive(1, Inbox.EXACT, List.of(good, bad), IGNORE),
              bad -> claim.receive(bad, 0, 8, IGNORE),
              bad -> claim.receive(List.of(good, bad), IGNORE),
              bad -> endpoint.call(1, good, bad, IGNORE),
              bad -> endpoint.call(1, List.of(good), List.of(good, bad), IGNORE),
              bad -> endpoint.read(bad, 0, 8, region, 0, IGNORE),
              bad -> worker.expose(bad, Set.of(Right.WRITE)));
      List<Consumer<MemorySegment>> readers =
          List.of(
              bad -> endpoint.send(1, bad, IGNORE),
              bad -> endpoint.send(1, List.of(good, bad), IGNORE),
              bad -> endpoint.call(1, bad, IGNORE),
              bad -> endpoint.call(1, bad, good, IGNORE),
              bad -> endpoint.call(1, List.of(good, bad), List.of(good), IGNORE),
              bad -> endpoint.write(bad, 0, 8, region, 0, IGNORE));
      writers.forEach(use -> illegal("read-only memory", () -> use.accept(good.asReadOnly())));
      for (Consumer<MemorySegment> use :
          Stream.concat(writers.stream(), readers.stream()).toList()) {
        Check.throwing(
            WrongThreadException.class,
            "another thread's memory",
            () -> use.accept(foreign.getFirst()));
        Check.throwing(IllegalStateException.class, "closed memory", () -> use.accept(closed));
        Check.throwing(IllegalStateException.class, "a freed buffer", () -> use.accept(gone));
      }
      foreign.clear();
      Check.equal(live, worker.statistics().liveRequests(), "requests after calls that threw");
      worker.await(claim.discard(IGNORE)).orThrow();
      worker.await(exposure.revoke(IGNORE)).orThrow();
    }
  }

  /** However many invalidations wait, none is lost. */
  private void invalidations() {
    try (Arena arena = rig.node().newArena()) {
      MemorySegment memory = arena.allocate(20_000);
      exchange(memory);
      long misses = worker.statistics().cacheMisses();
      exchange(memory);
      Check.equal(misses, worker.statistics().cacheMisses(), "misses after a second send");
      MemorySegment other = Arena.ofAuto().allocate(8);
      for (long left = dice.of(0, 1023, 1024, 1025, 2000); left > 0; left--) {
        worker.invalidate(other);
      }
      worker.invalidate(memory.asSlice(dice.of(0, 19_999), 1));
      exchange(memory);
      Check.equal(misses + 1, worker.statistics().cacheMisses(), "misses after an invalidation");
    }
  }

  /** Lent bodies past the pool's classes reuse each other's blocks. */
  private void largeBodies() {
    worker.handleLent(1, call -> call.reply(call.body()));
    for (int i = 0; i < 2; i++) {
      int size = (1 << 20) + (int) dice.of(1, 1, 300_000);
      try (Buffer body = worker.allocate(size);
          Buffer reply = worker.allocate(size)) {
        worker
            .await(endpoint.call(1, Payload.fill(body.segment(), i), reply.segment(), IGNORE))
            .orThrow();
        Payload.verify(reply.segment(), i);
      }
    }
  }

  private void servers() {
    illegal("a server's port", () -> MemoryServer.start(context, (int) dice.of(-1, 65_536), 1));
    illegal("a capacity", () -> MemoryServer.start(context, 0, dice.of(0, -1, Long.MAX_VALUE)));
    illegal(
        "a client's time-out",
        () -> MemoryClient.builder(context, address).timeout(Duration.ofDays(dice.of(0, -1, 366))));
    illegal("an executor of no threads", () -> context.newScheduledExecutor(0));
  }

  private void counters() throws ReflectiveOperationException {
    Statistics statistics = worker.statistics();
    for (Map.Entry<String, Long> entry : statistics.toMap().entrySet()) {
      Check.equal(
          entry.getValue(),
          Statistics.class.getMethod(entry.getKey()).invoke(statistics),
          entry.getKey());
    }
    Check.atLeast(800, statistics.bytesCopied(), "the bytes copied for four small messages");
    Check.atLeast(4, statistics.workRequests(), "work requests");
  }

  private void end() {
    worker.await(accepted.getFirst().abort(IGNORE));
    worker.await(endpoint.discard(2, -1, IGNORE));
    List<Status> told = new ArrayList<>();
    endpoint.onFailure((_, status, _) -> told.add(status));
    worker.await(endpoint.close(IGNORE));
    Check.equal(List.of(Status.PEER_FAILED), told, "what a late failure handler is told");
    if (dice.oneIn(2)) {
      worker.close();
      return;
    }
    @SuppressWarnings("MustBeClosedChecker") // It outlives its worker on purpose.
    MemorySegment leaked = worker.newArena().allocate(8);
    Check.throwing(LeakException.class, "a close with an arena open", worker::close);
    Check.that(!leaked.scope().isAlive(), "an arena ends with its worker");
  }
}
