package dev.twinwire.scenarios.harness;

import dev.twinwire.Effect;
import dev.twinwire.Result;
import dev.twinwire.Status;
import dev.twinwire.Worker;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One request. It checks that it ends exactly once, under its own id, and not inside the call that
 * started it. The methods that look at its result drive the cluster until there is one.
 */
public final class Op {
  private final Node node;
  private final String what;
  private long id = Worker.BUSY;
  private @Nullable Result result;
  private long endedNanos;
  private Consumer<Result> next = _ -> {};

  Op(Node node, String what) {
    this.node = node;
    this.what = what;
  }

  void started(long request) {
    id = request;
  }

  void complete(Result ended) {
    node.cluster().guarded(() -> record(ended));
  }

  private void record(Result ended) {
    Check.that(id != Worker.BUSY, this + " does not end before its call has returned an id");
    Check.that(result == null, this + " ends only once");
    Check.equal(id, ended.request(), "the id in the result of " + this);
    result = ended.copy();
    endedNanos = node.cluster().nanoTime();
    node.ended(this);
    next.accept(result);
  }

  /** Returns the request's id. */
  public long id() {
    return id;
  }

  /** Runs an action inside the request's callback; if that throws, the scenario fails. */
  public Op then(Consumer<Result> action) {
    Check.that(result == null, this + " has not ended yet");
    next = next.andThen(action);
    return this;
  }

  /** Cancels the request, which must not have ended. */
  public Op cancel() {
    Check.that(node.worker().cancel(id), this + " can still be cancelled");
    return this;
  }

  /** Gives the request a deadline; it must not have ended. */
  public Op timeout(Duration time) {
    Check.that(node.worker().setTimeout(id, time.toNanos()), this + " can still get a deadline");
    return this;
  }

  /** Returns whether its callback has run. */
  public boolean hasEnded() {
    return result != null;
  }

  /** Fails if it has ended. */
  public void stillPending() {
    if (result != null) {
      throw new AssertionError(this + " should be pending, but ended as " + describe(result));
    }
  }

  /** Returns its result, whatever the status. */
  public Result await() {
    if (result == null) {
      node.cluster().until(toString(), this::hasEnded);
    }
    return Objects.requireNonNull(result);
  }

  /** Returns its result, and fails unless it is done. */
  public Result done() {
    return ends(Status.DONE, Effect.COMPLETE);
  }

  /** Returns its result, and fails unless it has one of these statuses. */
  public Result ends(Status... allowed) {
    Result ended = await();
    if (!List.of(allowed).contains(ended.status())) {
      throw new AssertionError(
          "%s should end as %s, but ended as %s"
              .formatted(this, List.of(allowed), describe(ended)));
    }
    return ended;
  }

  /** Returns its result, and fails unless it has this status and effect. */
  public Result ends(Status status, Effect effect) {
    Result ended = ends(status);
    if (ended.effect() != effect) {
      throw new AssertionError(
          "%s should have effect %s, but ended as %s".formatted(this, effect, describe(ended)));
    }
    return ended;
  }

  /** Fails unless it ends in this span after a reading of the clock, give or take scheduling. */
  public void endsBetween(long sinceNanos, Duration earliest, Duration latest) {
    await();
    long nanos = endedNanos - sinceNanos;
    Check.atLeast(earliest.toNanos(), nanos, "nanoseconds until the end of " + this);
    Check.atMost(
        latest.plus(node.cluster().slack()).toNanos(),
        nanos,
        "nanoseconds until the end of " + this);
  }

  private static String describe(Result result) {
    return result.status() + " (effect " + result.effect() + ") " + result.detail();
  }

  @Override
  public String toString() {
    return node.name() + "'s " + what;
  }
}
