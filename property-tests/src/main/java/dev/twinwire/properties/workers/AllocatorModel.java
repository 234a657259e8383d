package dev.twinwire.properties.workers;

import static dev.twinwire.properties.run.Samples.pick;

import dev.twinwire.Buffer;
import dev.twinwire.Exposure;
import dev.twinwire.LimitException;
import dev.twinwire.RemoteRegion;
import dev.twinwire.Right;
import dev.twinwire.Worker;
import dev.twinwire.properties.run.Content;
import dev.twinwire.properties.run.Run;
import dev.twinwire.properties.workers.AllocatorProperties.Allocate;
import dev.twinwire.properties.workers.AllocatorProperties.Free;
import dev.twinwire.properties.workers.AllocatorProperties.FreeInFlight;
import dev.twinwire.properties.workers.AllocatorProperties.Replace;
import dev.twinwire.properties.workers.AllocatorProperties.Step;
import dev.twinwire.properties.workers.AllocatorProperties.Trim;
import dev.twinwire.properties.workers.Pair.Outcome;
import dev.twinwire.properties.workers.Pair.Side;
import dev.twinwire.scenarios.conformance.Check;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;

/** The live buffers and what each holds. The peer writes each when it is new, and reads it last. */
final class AllocatorModel {
  static final long PIN_LIMIT = 160L << 20;

  private static final int LARGEST_SLAB = 1 << 20;
  private static final int SAMPLE_BYTES = 5_000;
  private static final long TAG = 1;

  /** A buffer, with the content of each range that the peer has written, by offset. */
  private record Live(
      Allocate origin, MemorySegment memory, Runnable free, Map<Long, MemorySegment> written) {
    boolean overlaps(MemorySegment other) {
      return memory.address() < other.address() + other.byteSize()
          && other.address() < memory.address() + memory.byteSize();
    }
  }

  private final Pair pair;
  private final Run run;
  private final Content content = new Content();
  private final MemorySegment scratch = Arena.ofAuto().allocate(Content.MOST_BYTES);
  private final List<Live> live = new ArrayList<>();

  AllocatorModel(Pair pair, Run run) {
    this.pair = pair;
    this.run = run;
  }

  void run(List<Step> steps) {
    long idleBytes = trimmedBytes();
    for (Step step : steps) {
      switch (step) {
        case Allocate allocation -> allocate(allocation);
        case Replace(int pick) -> withBuffer(pick, buffer -> allocate(free(buffer).origin()));
        case Free(int pick) -> withBuffer(pick, this::free);
        case FreeInFlight(int pick) -> withBuffer(pick, this::freeInFlight);
        case Trim(int worker, int times) -> trim(worker, times);
      }
      for (int i = 0; i < 2; i++) {
        int owner = i;
        Check.equal(
            "live buffers of worker " + owner,
            live.stream().filter(buffer -> buffer.origin().worker() == owner).count(),
            pair.side(owner).worker().statistics().liveBuffers());
      }
    }
    List.copyOf(live).forEach(this::free);
    pair.until("every slab to go back to the host", () -> trimmedBytes() <= idleBytes);
  }

  private void withBuffer(int pick, Consumer<Live> action) {
    if (!live.isEmpty()) {
      action.accept(pick(live, pick));
    }
  }

  private void allocate(Allocate step) {
    Live buffer;
    try {
      buffer = take(step);
    } catch (LimitException refusal) {
      refused(Math.max(step.bytes(), LARGEST_SLAB), refusal);
      return;
    }
    Check.equal("the size of a buffer", step.bytes(), buffer.memory().byteSize());
    Check.that(
        live.stream().noneMatch(other -> other.overlaps(buffer.memory())),
        "a new buffer overlaps a live one");
    live.add(buffer);
    run.reach(
        step.bytes() > AllocatorProperties.BIG
            ? "buffers past 44,444,444 bytes"
            : step.bytes() > LARGEST_SLAB ? "other buffers past a slab" : "buffers in slabs");

    long size = step.bytes();
    if (step.whole() || size <= 3 * SAMPLE_BYTES) {
      for (long offset = 0; offset < size; offset += Content.MOST_BYTES) {
        peerWrites(buffer, offset, Math.min(Content.MOST_BYTES, size - offset));
      }
    } else {
      // Regions are a power of two long, so the middle sample straddles two wherever it can.
      long boundary = Long.highestOneBit(size - 3 * SAMPLE_BYTES / 2);
      long middle = Math.max(SAMPLE_BYTES, boundary - SAMPLE_BYTES / 2);
      for (long offset : new long[] {0, middle, size - SAMPLE_BYTES}) {
        peerWrites(buffer, offset, SAMPLE_BYTES);
      }
    }
    peerUsesExposure(buffer);
  }

  @SuppressWarnings("MustBeClosedChecker") // Freeing the buffer closes it.
  private Live take(Allocate step) {
    Worker worker = pair.side(step.worker()).worker();
    if (step.arena()) {
      Arena arena = worker.newArena();
      try {
        return new Live(step, arena.allocate(step.bytes()), arena::close, new TreeMap<>());
      } catch (LimitException refusal) {
        arena.close();
        throw refusal;
      }
    }
    Buffer buffer = worker.allocate(step.bytes());
    return new Live(step, buffer.segment(), buffer::close, new TreeMap<>());
  }

  /** A refusal is right only if the need does not fit beside what is pinned. */
  private void refused(long bytes, LimitException refusal) {
    long limit = Math.min(PIN_LIMIT, pair.host().pinLimitBytes() / 8 * 7);
    Check.that(
        pair.context.pinnedBytes() + bytes + pair.host().pageBytes() > limit,
        "refused below the pin limit: " + refusal.getMessage());
    run.reach("refusals at the pin limit");
  }

  /** A receive into pool memory gives the sender the buffer's own key to write through. */
  private void peerWrites(Live buffer, long offset, long bytes) {
    MemorySegment range = buffer.memory().asSlice(offset, bytes);
    if (buffer.origin().arena()) {
      Content.expect("an arena's new memory", scratch.asSlice(0, bytes).fill((byte) 0), range);
    }
    MemorySegment written = content.next(bytes);
    long copied = owner(buffer).worker().statistics().bytesCopied();
    transfer(peer(buffer), written, owner(buffer), range);
    if (!pair.context.settings().isolation()) { // Which needs a new key, and may find no room.
      Check.equal("bytes copied", copied, owner(buffer).worker().statistics().bytesCopied());
    }
    Content.expect("a buffer that the peer wrote", written, range);
    buffer.written().put(offset, written);
  }

  /** The peer reads the buffer's first range by itself, and then writes it anew. */
  private void peerUsesExposure(Live buffer) {
    MemorySegment old = head(buffer);
    long bytes = old.byteSize();
    Exposure exposure;
    try {
      exposure =
          owner(buffer)
              .worker()
              .expose(buffer.memory().asSlice(0, bytes), Set.of(Right.READ, Right.WRITE));
    } catch (LimitException refusal) {
      refused(2 * bytes + pair.host().pageBytes(), refusal);
      return;
    }
    RemoteRegion region = RemoteRegion.of(exposure.descriptor());
    MemorySegment written = content.next(bytes);
    Side peer = peer(buffer);
    pair.complete("a read", end -> peer.endpoint().read(scratch, 0, bytes, region, 0, end));
    Content.expect("what the peer read", old, scratch.asSlice(0, bytes));
    pair.complete("a write", end -> peer.endpoint().write(written, 0, bytes, region, 0, end));
    pair.complete("a revoke", exposure::revoke);
    buffer.written().put(0L, written);
  }

  /** Every range that the peer wrote goes back to it, under the buffer's own key. */
  private void verify(Live buffer) {
    buffer
        .written()
        .forEach((offset, expected) -> {
          MemorySegment target = scratch.asSlice(0, expected.byteSize());
          MemorySegment range = buffer.memory().asSlice(offset, expected.byteSize());
          transfer(owner(buffer), range, peer(buffer), target);
          Content.expect("what a live buffer sent", expected, target);
        });
  }

  private Live free(Live buffer) {
    verify(buffer);
    live.removeIf(each -> each.memory().address() == buffer.memory().address());
    buffer.free().run();
    return buffer;
  }

  private void freeInFlight(Live buffer) {
    MemorySegment target = scratch.asSlice(0, head(buffer).byteSize());
    Outcome sent = new Outcome();
    owner(buffer).endpoint().send(TAG + 1, buffer.memory(), 0, target.byteSize(), sent);
    free(buffer);
    int others = live.size();
    allocate(buffer.origin());
    Check.that(
        live.size() == others || !live.getLast().overlaps(buffer.memory()),
        "a buffer was reused while it was being sent");
    pair.complete("a receive", end -> peer(buffer).endpoint().receive(TAG + 1, target, end));
    pair.done("a send from a freed buffer", sent);
    Content.expect("what a freed buffer sent", head(buffer), target);
    run.reach("frees in flight");
  }

  private void trim(int worker, int times) {
    Side side = pair.side(worker);
    long before = side.worker().statistics().bufferBytes();
    for (int i = 0; i < times; i++) {
      side.inspection().tidy();
    }
    if (side.worker().statistics().bufferBytes() < before) {
      run.reach("trims that gave a slab back");
      live.stream().filter(buffer -> buffer.origin().worker() == worker).forEach(this::verify);
    }
  }

  /** Returns what both pools hold after two trims: one marks a slab as idle, the next frees it. */
  private long trimmedBytes() {
    long bytes = 0;
    for (Side side : List.of(pair.side(0), pair.side(1))) {
      side.inspection().tidy();
      side.inspection().tidy();
      bytes += side.worker().statistics().bufferBytes();
    }
    return bytes;
  }

  private void transfer(Side from, MemorySegment source, Side to, MemorySegment target) {
    Outcome received = new Outcome();
    to.endpoint().receive(TAG, target, received);
    pair.complete("a send", end -> from.endpoint().send(TAG, source, end));
    pair.done("a receive", received);
  }

  private static MemorySegment head(Live buffer) {
    return buffer.written().values().iterator().next();
  }

  private Side owner(Live buffer) {
    return pair.side(buffer.origin().worker());
  }

  private Side peer(Live buffer) {
    return pair.side(1 - buffer.origin().worker());
  }
}
