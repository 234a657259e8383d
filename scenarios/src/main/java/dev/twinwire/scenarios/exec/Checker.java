package dev.twinwire.scenarios.exec;

import dev.twinwire.Result;
import org.jspecify.annotations.Nullable;

/** Holds the library to one family of promises. It reports to the {@link Journal}. */
interface Checker {
  /** A request's call has returned its id. */
  default void started(Request request) {}

  /** A request's call has returned {@code BUSY}. */
  default void refused(Request request) {}

  /** A request's callback is running; its outcome is set, and its memory has been given back. */
  default void ended(Request request, Result result) {}

  /** A call has reached its handler, and is among the open calls of its end. */
  default void served(Served served) {}

  /** No call into the library is under way. */
  default void inspect() {}

  /**
   * Says what must still happen without any help from the script, if anything. Asked once the
   * faults have stopped; one that remains for longer than all the time-outs is a failure.
   */
  default @Nullable Overdue overdue() {
    return null;
  }

  /** Says what should have happened by now, in a cluster that is at rest and has no fault. */
  default @Nullable Overdue late() {
    return overdue();
  }

  /** Something that has yet to happen, in the terms of {@link Journal#fail}. */
  record Overdue(Check check, ScriptNode node, String template, Object subject) {}
}
