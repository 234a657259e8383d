package dev.twinwire.properties.memory;

/** What a client does, or what befalls it. A {@code pick} is taken modulo the number of blocks. */
sealed interface Step {
  record Allocate(int name, int size, boolean filled) implements Step {}

  record Write(int pick, int offset, int length) implements Step {}

  record Free(int pick) implements Step {}

  record SetRoot(int pick) implements Step {}

  record Commit() implements Step {}

  record Rollback() implements Step {}

  /** The process dies between commits. */
  record Crash() implements Step {}

  /** The process, or silently its host, dies this many events into a commit, or else after it. */
  record CrashInCommit(int events, boolean silently) implements Step {}

  /** The connection breaks this many events into a commit, and the client carries on. */
  record BreakInCommit(int events) implements Step {}
}
