package dev.twinwire.properties.workers;

import dev.twinwire.properties.run.Content;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.BitSet;

/** One mapping of an application's own, and what the model knows of it. */
final class UserMemory implements AutoCloseable {
  static final int BYTES = 48 << 10;

  enum Kind {
    CONFINED_ARENA,
    SHARED_ARENA,
    FILE,
    READ_ONLY_FILE,
    /** An address with no scope, whose pages are a file's, so that freeing them unmaps them. */
    RAW
  }

  final Kind kind;

  /** What the library is given. */
  final MemorySegment segment;

  /** What it should hold, on the heap. */
  final MemorySegment expected;

  /** The bytes that the cache may have a valid registration of. */
  final BitSet cached = new BitSet();

  private final Arena arena;
  private final MemorySegment writable;

  @SuppressWarnings({"restricted", "MustBeClosedChecker"}) // The arena is closed with this.
  UserMemory(Kind kind, Content content) {
    this.kind = kind;
    arena = kind == Kind.CONFINED_ARENA ? Arena.ofConfined() : Arena.ofShared();
    if (kind == Kind.CONFINED_ARENA || kind == Kind.SHARED_ARENA) {
      writable = arena.allocate(BYTES, Long.BYTES).copyFrom(content.next(BYTES));
      segment = writable;
    } else {
      Content.MappedFile file = content.nextFile(BYTES, arena);
      writable = file.writable();
      segment =
          switch (kind) {
            case READ_ONLY_FILE -> file.readOnly();
            case RAW -> MemorySegment.ofAddress(writable.address()).reinterpret(BYTES);
            default -> writable;
          };
    }
    expected = MemorySegment.ofArray(segment.toArray(ValueLayout.JAVA_BYTE));
  }

  /** Changes bytes with the CPU. */
  void overwrite(long offset, MemorySegment bytes) {
    writable.asSlice(offset).copyFrom(bytes);
    expected.asSlice(offset).copyFrom(bytes);
  }

  @Override
  public void close() {
    arena.close();
  }
}
