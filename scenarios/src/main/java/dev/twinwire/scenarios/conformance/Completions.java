package dev.twinwire.scenarios.conformance;

import dev.twinwire.spi.CompletionQueue;
import dev.twinwire.spi.WorkCompletion;
import dev.twinwire.spi.WorkStatus;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.OptionalInt;

/** A completion queue that the rig polls, with what has come out of it. */
public final class Completions {
  /** A copy of one completion. */
  public record Done(
      long id, WorkStatus status, int queuePair, int length, OptionalInt immediate) {}

  private final Side side;
  private final CompletionQueue queue;
  private final WorkCompletion[] batch = WorkCompletion.array(4);
  private final Deque<Done> done = new ArrayDeque<>();
  private boolean held;

  Completions(Side side, CompletionQueue queue) {
    this.side = side;
    this.queue = queue;
  }

  CompletionQueue queue() {
    return queue;
  }

  /** Stops the rig from polling, and returns the queue for the case to use. */
  CompletionQueue hold() {
    held = true;
    return queue;
  }

  void release() {
    held = false;
  }

  void poll() {
    int count = held ? 0 : queue.poll(batch);
    for (int i = 0; i < count; i++) {
      WorkCompletion each = batch[i];
      OptionalInt immediate =
          each.hasImmediate() ? OptionalInt.of(each.immediate()) : OptionalInt.empty();
      done.add(new Done(each.id(), each.status(), each.queuePair(), each.length(), immediate));
    }
  }

  /** Returns how many have been polled and not yet taken. */
  public int available() {
    return done.size();
  }

  /** Waits for the next completion, whichever it is. */
  public Done next() {
    side.rig().until("a completion at " + side.name(), () -> !done.isEmpty());
    return done.remove();
  }

  /** Waits for the next completion, which must have this id. */
  Done next(long id) {
    side.rig().until("completion " + id + " at " + side.name(), () -> !done.isEmpty());
    Done next = done.remove();
    Check.that(next.id() == id, side.name() + " expected completion " + id + ", got " + next);
    return next;
  }

  Done expect(long id, WorkStatus status) {
    Done next = next(id);
    Check.equal("request " + id + " at " + side.name(), status, next.status());
    return next;
  }

  void expectNone() {
    Check.that(done.isEmpty(), side.name() + " should have no completion, but has " + done);
  }
}
