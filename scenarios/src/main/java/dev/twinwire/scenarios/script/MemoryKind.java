package dev.twinwire.scenarios.script;

/** Where a step's memory comes from. */
public enum MemoryKind {
  /** {@code Worker.allocate}. */
  POOL,
  /** A Java array. */
  HEAP,
  /** A user's arena. */
  ARENA,
  /** An automatic arena, which is freed by dropping it. */
  AUTOMATIC,
  /** A read-only view of a user's arena. */
  READ_ONLY,
  /** A raw address, whose scope is global. */
  RAW,
  /** {@code Worker.newArena}. */
  POOL_ARENA,
  /** An arena of gigabytes, most of whose pages are the same few. */
  SPARSE
}
