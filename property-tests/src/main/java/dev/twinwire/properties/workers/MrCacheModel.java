package dev.twinwire.properties.workers;

import static dev.twinwire.properties.run.Samples.pick;

import dev.twinwire.Buffer;
import dev.twinwire.Completion;
import dev.twinwire.Endpoint;
import dev.twinwire.Exposure;
import dev.twinwire.RemoteRegion;
import dev.twinwire.Right;
import dev.twinwire.Statistics;
import dev.twinwire.core.inspect.Probe;
import dev.twinwire.properties.run.Content;
import dev.twinwire.properties.run.Run;
import dev.twinwire.properties.workers.MrCacheProperties.Invalidate;
import dev.twinwire.properties.workers.MrCacheProperties.InvalidateMeanwhile;
import dev.twinwire.properties.workers.MrCacheProperties.Operation;
import dev.twinwire.properties.workers.MrCacheProperties.Overwrite;
import dev.twinwire.properties.workers.MrCacheProperties.Range;
import dev.twinwire.properties.workers.MrCacheProperties.Remap;
import dev.twinwire.properties.workers.MrCacheProperties.Repeat;
import dev.twinwire.properties.workers.MrCacheProperties.Setup;
import dev.twinwire.properties.workers.MrCacheProperties.Start;
import dev.twinwire.properties.workers.MrCacheProperties.Step;
import dev.twinwire.properties.workers.MrCacheProperties.Sweep;
import dev.twinwire.properties.workers.MrCacheProperties.Transfer;
import dev.twinwire.properties.workers.Pair.Outcome;
import dev.twinwire.properties.workers.Pair.Side;
import dev.twinwire.scenarios.conformance.Check;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * What each of a user's memories holds, and which of its bytes the cache may know. The peer uses
 * pool memory alone, so every entry, hit and miss is the user's.
 */
final class MrCacheModel implements AutoCloseable {
  private static final int MOST_IN_FLIGHT = 3;
  private static final int LANE_BYTES = UserMemory.BYTES / 2;
  private static final long PAUSE_NANOS = 20_000;

  /** A transfer under way, between a range and one lane of the peer's buffer. */
  private record Flight(
      Operation operation, Range range, MemorySegment lane, Outcome here, Outcome atPeer) {}

  private final Pair pair;
  private final Run run;
  private final Setup setup;
  private final Side user;
  private final Content content = new Content();
  private final List<UserMemory> memories = new ArrayList<>();
  private final List<Flight> flights = new ArrayList<>();
  private final Buffer lanes;
  private final Exposure exposure;

  MrCacheModel(Pair pair, Run run, Setup setup) {
    this.pair = pair;
    this.run = run;
    this.setup = setup;
    user = pair.side(0);
    lanes = pair.side(1).worker().allocate(MOST_IN_FLIGHT * LANE_BYTES);
    exposure = pair.side(1).worker().expose(lanes.segment(), Set.of(Right.READ, Right.WRITE));
    setup.memories().forEach(kind -> memories.add(new UserMemory(kind, content)));
  }

  void run(List<Step> steps) {
    for (Step step : steps) {
      switch (step) {
        case Transfer(Operation operation, Range range) -> transfer(operation, range);
        case Start(Operation operation, Range range) -> start(operation, range);
        case Repeat(Range range) -> repeat(range);
        case Overwrite(Range range) -> overwrite(range);
        case Remap(int memory) -> remap(memory % memories.size());
        case Invalidate(Range range) -> invalidate(range);
        case InvalidateMeanwhile(Range range) -> invalidateMeanwhile(range);
        case Sweep _ -> user.inspection().tidy();
      }
      Check.that(statistics().cacheEntries() <= setup.cacheEntries(), "too many cache entries");
    }
    finish();
    run.reach("hits", statistics().cacheHits());
    run.reach("evictions", statistics().cacheEvictions());
    run.reach("entries invalidated in use", user.inspection().hits(Probe.INVALIDATED_WHILE_IN_USE));
    while (!memories.isEmpty()) {
      free(memories.removeLast());
    }
    user.inspection().tidy();
    pair.until("the entries of freed memory to go", () -> statistics().cacheEntries() == 0);
  }

  private void transfer(Operation operation, Range range) {
    finish();
    UserMemory memory = memoryOf(range);
    boolean cold = memory.cached.nextClearBit(range.offset()) < range.offset() + range.bytes();
    long misses = statistics().cacheMisses();
    start(operation, range);
    finish();
    if (cold && isCacheable(memory)) {
      Check.that(
          statistics().cacheMisses() > misses,
          "the cache had an entry for memory that is new, or was invalidated");
    }
  }

  /** A device may let an idle region lapse, as tcp does at a collection; but not each time. */
  private void repeat(Range whole) {
    Range range = new Range(whole.memory(), whole.offset(), MrCacheProperties.PACKET_BYTES + 1);
    transfer(Operation.SEND, range);
    long hits = statistics().cacheHits();
    for (int i = 0; i < 3; i++) {
      transfer(Operation.SEND, range);
    }
    Check.equal(
        "whether sending the same range again hit the cache",
        isCacheable(memoryOf(range)),
        statistics().cacheHits() > hits);
  }

  private boolean isCacheable(UserMemory memory) {
    return hasRoomForOneEntry() && (memory.kind != UserMemory.Kind.RAW || setup.cacheRawMemory());
  }

  /** A range may straddle two pages, and a host's pages may be large. */
  private boolean hasRoomForOneEntry() {
    return setup.cacheBytes() >= 2 * pair.host().pageBytes();
  }

  private void start(Operation wanted, Range range) {
    UserMemory memory = memoryOf(range);
    Operation operation = fills(wanted) && memory.segment.isReadOnly() ? Operation.SEND : wanted;
    if (flights.size() == MOST_IN_FLIGHT
        || flights.stream().anyMatch(flight -> races(flight, operation, range))) {
      finish();
    }
    long at = (long) flights.size() * LANE_BYTES;
    int bytes = range.bytes();
    MemorySegment lane = lanes.segment().asSlice(at, bytes).copyFrom(content.next(bytes));
    Flight flight = new Flight(operation, range, lane, new Outcome(), new Outcome());
    flights.add(flight);

    Endpoint endpoint = user.endpoint();
    Endpoint peer = pair.side(1).endpoint();
    RemoteRegion region = RemoteRegion.of(exposure.descriptor());
    MemorySegment segment = memory.segment;
    Completion here = flight.here();
    switch (operation) {
      case SEND -> {
        peer.receive(at, lane, flight.atPeer());
        endpoint.send(at, segment, range.offset(), bytes, here);
      }
      case RECEIVE -> {
        peer.send(at, lane, flight.atPeer());
        endpoint.receive(at, Endpoint.EXACT, segment, range.offset(), bytes, here);
      }
      case WRITE -> endpoint.write(segment, range.offset(), bytes, region, at, here);
      case READ -> endpoint.read(segment, range.offset(), bytes, region, at, here);
    }
  }

  private boolean races(Flight flight, Operation operation, Range range) {
    Range other = flight.range();
    return (fills(operation) || fills(flight.operation()))
        && memoryOf(range).equals(memoryOf(other))
        && range.offset() < other.offset() + other.bytes()
        && other.offset() < range.offset() + range.bytes();
  }

  private static boolean fills(Operation operation) {
    return operation == Operation.RECEIVE || operation == Operation.READ;
  }

  private void finish() {
    for (Flight flight : flights) {
      Range range = flight.range();
      UserMemory memory = memoryOf(range);
      String what = flight.operation() + " with " + memory.kind;
      pair.done(what, flight.here());
      if (flight.operation() == Operation.SEND || flight.operation() == Operation.RECEIVE) {
        pair.done("the peer's half of " + what, flight.atPeer());
      }
      MemorySegment expected = memory.expected.asSlice(range.offset(), range.bytes());
      if (fills(flight.operation())) {
        expected.copyFrom(flight.lane());
      } else {
        Content.expect("what the peer got from " + what, expected, flight.lane());
      }
      memory.cached.set(range.offset(), range.offset() + range.bytes());
    }
    flights.clear();
    memories.forEach(memory -> Content.expect("" + memory.kind, memory.expected, memory.segment));
  }

  private void overwrite(Range range) {
    finish();
    memoryOf(range).overwrite(range.offset(), content.next(range.bytes()));
  }

  private void remap(int index) {
    finish();
    UserMemory old = memories.remove(index);
    free(old);
    memories.add(index, new UserMemory(old.kind, content));
    if (!old.cached.isEmpty() && memories.get(index).segment.address() == old.segment.address()) {
      run.reach("registered addresses reused");
    }
  }

  private void free(UserMemory memory) {
    if (memory.kind == UserMemory.Kind.RAW && setup.cacheRawMemory()) {
      invalidate(memory.segment);
    }
    memory.close();
  }

  private void invalidate(Range range) {
    invalidate(sliceOf(range));
    memoryOf(range).cached.clear(range.offset(), range.offset() + range.bytes());
  }

  private void invalidate(MemorySegment memory) {
    long regions = statistics().regions();
    join(elsewhere(() -> user.worker().invalidate(memory)));
    Check.equal(
        "regions after an invalidation, which must leave the device to the worker's thread",
        regions,
        statistics().regions());
  }

  private void invalidateMeanwhile(Range range) {
    MemorySegment memory = sliceOf(range);
    AtomicBoolean going = new AtomicBoolean(true);
    CompletableFuture<Void> thread =
        elsewhere(() -> {
          while (going.get()) {
            user.worker().invalidate(memory);
            pair.host().park(PAUSE_NANOS, () -> "the next invalidation");
          }
        });
    try {
      start(Operation.SEND, range);
      finish();
    } finally {
      going.set(false);
      join(thread);
    }
  }

  /** Takes the thread from the host, so that a simulated run stays repeatable. */
  private CompletableFuture<Void> elsewhere(Runnable action) {
    return CompletableFuture.runAsync(action, task -> pair.host().startThread("invalidator", task));
  }

  private void join(CompletableFuture<Void> thread) {
    while (!thread.isDone()) {
      pair.host().park(PAUSE_NANOS, () -> "the other thread");
    }
    thread.join();
  }

  private UserMemory memoryOf(Range range) {
    return pick(memories, range.memory());
  }

  private MemorySegment sliceOf(Range range) {
    return memoryOf(range).segment.asSlice(range.offset(), range.bytes());
  }

  private Statistics statistics() {
    return user.worker().statistics();
  }

  @Override
  public void close() {
    // After a failure, transfers may be in flight, and their memory must outlast them.
    pair.disconnect();
    exposure.close();
    lanes.close();
    memories.forEach(UserMemory::close);
  }
}
