package dev.twinwire.scenarios.trial;

import dev.twinwire.scenarios.conformance.Check;
import dev.twinwire.spi.Access;
import dev.twinwire.spi.Domain;
import dev.twinwire.spi.Mapping;
import dev.twinwire.spi.Region;
import dev.twinwire.spi.WorkRequest;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.Set;
import java.util.SplittableRandom;
import org.jspecify.annotations.Nullable;

/** A region between guard bytes, which can be frozen so that any later change shows. */
final class Memory {
  static final int GUARD_BYTES = 8;

  private static final byte SCRIBBLE = 0x5c;

  final Region region;
  final int length;

  private final Mapping mapping;
  private final MemorySegment segment;
  private byte @Nullable [] frozen;
  private boolean lost;

  Memory(Domain domain, Mapping mapping, int length, Set<Access> rights) {
    this.mapping = mapping;
    this.length = length;
    // A region has at least one byte.
    segment = mapping.segment().asSlice(GUARD_BYTES, Math.max(1, length));
    region = domain.register(segment, rights);
  }

  long address() {
    return region.address();
  }

  int key() {
    return region.remoteKey();
  }

  MemorySegment segment() {
    return segment;
  }

  Memory fill(byte[] bytes) {
    segment.copyFrom(MemorySegment.ofArray(bytes));
    return this;
  }

  boolean isMapped() {
    return segment.scope().isAlive();
  }

  long word() {
    return segment.get(ValueLayout.JAVA_LONG, 0);
  }

  /** Returns a peer's request to read all of it. */
  WireFrame read(int sequence) {
    return aim(new WireFrame(WireFrame.READ).sequence(sequence)).length(length);
  }

  WireFrame aim(WireFrame frame) {
    return frame.target(address(), key());
  }

  /** Adds all of it as one entry. */
  WorkRequest addTo(WorkRequest request) {
    return request.add(address(), length, region.localKey());
  }

  /** Adds all of it as one or more entries, some of which may be empty. */
  WorkRequest scatter(WorkRequest request, SplittableRandom random) {
    int at = 0;
    for (int parts = random.nextInt(1 << random.nextInt(5)); parts > 0; parts--) {
      int part = random.nextInt(length - at + 1);
      request.add(address() + at, part, region.localKey());
      at += part;
    }
    return request.add(address() + at, length - at, region.localKey());
  }

  /** Expects these bytes at its start and zeros behind them, unless it has been taken away. */
  void expect(String what, byte[] bytes) {
    if (!lost) {
      long at = segment.asSlice(0, bytes.length).mismatch(MemorySegment.ofArray(bytes));
      Check.that(at < 0, what + " is wrong at byte " + at + " of " + bytes.length);
      Check.that(isZero(segment.asSlice(bytes.length)), what + " goes on past its end");
    }
  }

  /** Uses it for something else, as an owner does that has it back. */
  void reuse() {
    if (!lost) {
      segment.asSlice(0, length).fill(SCRIBBLE);
      frozen = segment.toArray(ValueLayout.JAVA_BYTE);
    }
  }

  /** Closes its region and reuses it, or closes its arena and leaves the region open. */
  void takeAway(boolean unmap) {
    if (unmap) {
      mapping.close();
    } else {
      region.close();
      reuse();
    }
    lost = true;
  }

  void close() {
    region.close();
    if (isMapped()) {
      MemorySegment all = mapping.segment();
      Check.that(
          isZero(all.asSlice(0, GUARD_BYTES))
              && isZero(all.asSlice(GUARD_BYTES + length, GUARD_BYTES)),
          "the device wrote outside a region");
      Check.that(
          frozen == null || segment.mismatch(MemorySegment.ofArray(frozen)) < 0,
          "the device wrote into memory that it had given back");
    }
    mapping.close();
  }

  private static boolean isZero(MemorySegment memory) {
    return memory.mismatch(MemorySegment.ofArray(new byte[(int) memory.byteSize()])) < 0;
  }
}
