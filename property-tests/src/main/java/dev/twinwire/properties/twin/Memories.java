package dev.twinwire.properties.twin;

import dev.twinwire.properties.run.Content;
import dev.twinwire.scenarios.conformance.Side;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.EnumMap;
import java.util.Map;

/** One side's memory of each kind, made when a program first uses it. */
final class Memories {
  static final int BYTES = 16 << 10;

  enum Kind {
    PAGES,
    ARENA,
    /** A view that only the JVM keeps from being written. */
    READ_ONLY_VIEW,
    READ_ONLY_FILE,
    WRITABLE_FILE,
    HEAP,
    CLOSED_ARENA
  }

  /** The same bytes, as a program registers them and as the comparison reads and mends them. */
  record Memory(MemorySegment offered, MemorySegment bytes) {}

  final Map<Kind, Memory> made = new EnumMap<>(Kind.class);

  private final Side side;
  private final Content content;
  private final Arena arena;

  @SuppressWarnings("MustBeClosedChecker") // The rig closes it, after the regions.
  Memories(Side side, Content content) {
    this.side = side;
    this.content = content;
    arena = side.rig().own(Arena.ofConfined());
  }

  MemorySegment offer(Kind kind) {
    return made.computeIfAbsent(kind, this::make).offered();
  }

  MemorySegment bytes(Kind kind) {
    return made.computeIfAbsent(kind, this::make).bytes();
  }

  private Memory make(Kind kind) {
    if (kind == Kind.READ_ONLY_FILE || kind == Kind.WRITABLE_FILE) {
      Content.MappedFile file = content.nextFile(BYTES, arena);
      return new Memory(
          kind == Kind.WRITABLE_FILE ? file.writable() : file.readOnly(), file.writable());
    }
    MemorySegment bytes = kind == Kind.PAGES ? side.map(BYTES) : arena.allocate(BYTES, Long.BYTES);
    bytes.copyFrom(content.next(BYTES));
    return new Memory(
        switch (kind) {
          case READ_ONLY_VIEW -> bytes.asReadOnly();
          case HEAP -> MemorySegment.ofArray(new byte[BYTES]);
          case CLOSED_ARENA -> closed();
          default -> bytes;
        },
        bytes);
  }

  private static MemorySegment closed() {
    try (Arena gone = Arena.ofConfined()) {
      return gone.allocate(BYTES);
    }
  }
}
