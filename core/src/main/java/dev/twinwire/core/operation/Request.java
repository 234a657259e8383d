package dev.twinwire.core.operation;

import dev.twinwire.Claim;
import dev.twinwire.Completion;
import dev.twinwire.Effect;
import dev.twinwire.Endpoint;
import dev.twinwire.Result;
import dev.twinwire.Status;
import dev.twinwire.core.connection.Connection;
import dev.twinwire.core.inspect.Probe;
import dev.twinwire.core.memory.Payload;
import dev.twinwire.core.request.Slot;
import dev.twinwire.core.util.Chain;
import dev.twinwire.core.util.Timers;
import java.lang.foreign.MemorySegment;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * One pending operation, and then its result. This is what all kinds share; each protocol keeps its
 * own state in a subclass, and hears of a cancel and of the end through the protected methods.
 *
 * <p>What has not reached the device or a peer ends as soon as it is cancelled. What has is given
 * the grace period, after which its connection is failed, since only a drain can then free its
 * memory.
 *
 * <p>On the hot paths, a reference that is already there is not stored again: under G1 each store
 * into an old object costs a memory fence.
 */
public abstract class Request extends Slot implements Result {
  public final Payload payload;

  private final Requests requests;

  /** Where it goes after its callback, if it is of a kind that is reused. */
  private @Nullable RequestPool<?> pool;

  private @Nullable Completion completion;

  /** Whether it counts against the worker's limit. */
  private boolean counted;

  private @Nullable Connection connection;
  private long tag;
  private long length;

  /** Stands for its deadline until it is cancelled, and for the grace period from then on. */
  private Timers.@Nullable Timer timer;

  private @Nullable Status cancelled;
  private boolean ended;

  /** Its outcome, which is a success unless {@link #end} says otherwise. */
  private Status status = Status.DONE;

  private Effect effect = Effect.COMPLETE;
  private String detail = "";

  /** Whether it has been cancelled or has failed, and so has more to forget. */
  private boolean troubled;

  protected Request(Requests requests) {
    this.requests = requests;
    payload = new Payload(requests.memory);
  }

  /** Returns what it is, such as "send". */
  protected abstract String kind();

  /** Returns the tag and the like, for a description; empty, or with a leading space. */
  protected String particulars() {
    return "";
  }

  protected abstract String waitsFor();

  /** Ends it, or sets about that. Called once at most. */
  protected abstract void onCancel(Status cause);

  /** Called when the time given to {@link #allow} is up. */
  protected void onGraceOver() {
    hit(Probe.GRACE_EXPIRED);
    Objects.requireNonNull(connection)
        .owner
        .fail(Status.PEER_FAILED, "it left a cancel unanswered for " + requests.grace);
  }

  /** Called at the instant of the end, to leave its queues and tell whatever it is part of. */
  protected void onEnded() {}

  /** Forgets this use, after its callback. A subclass that is reused adds its own fields. */
  protected void clear() {
    completion = null;
    connection = null;
    tag = 0;
    length = 0;
  }

  final Completion completion() {
    return Objects.requireNonNull(completion);
  }

  final boolean isCounted() {
    return counted;
  }

  final void open(Completion callback, boolean counts) {
    completion = callback;
    counted = counts;
    ended = false;
    if (troubled) {
      troubled = false;
      cancelled = null;
      conclude(Status.DONE, Effect.COMPLETE, "");
    }
  }

  final void belongTo(RequestPool<?> home) {
    pool = home;
  }

  /** Forgets this use, and returns whether there will be another. */
  final boolean recycle() {
    clear();
    if (pool != null) {
      pool.give(this);
    }
    return pool != null;
  }

  /** Sets what its result says of the peer and the message. */
  protected final void concern(@Nullable Connection peer, long itsTag, long itsLength) {
    connection = peer;
    tag = itsTag;
    length = itsLength;
  }

  public final @Nullable Connection connection() {
    return connection;
  }

  public final void setTimeout(long timeoutNanos) {
    if (cancelled == null) {
      allow(timeoutNanos);
    }
  }

  public final void cancel(Status cause) {
    if (cancelled == null) {
      troubled = true;
      cancelled = cause;
      stopTimer();
      onCancel(cause);
    }
  }

  /** Returns how a cancel or deadline asked it to end, if one did; it may still succeed. */
  public final @Nullable Status cancelled() {
    return cancelled;
  }

  protected final long graceNanos() {
    return requests.grace.toNanos();
  }

  /** Starts its timer. */
  protected final void allow(long nanos) {
    if (timer == null) {
      timer = requests.timers.newDeadline(this::onAlarm);
    }
    timer.start(nanos);
  }

  public final void succeed() {
    end(Status.DONE, Effect.COMPLETE, "");
  }

  /** Ends it within the call that started it, before it has held or joined anything. */
  public final void succeedUnqueued() {
    ended = true;
    requests.onEnded(index());
  }

  /** Ends it because its memory went away. */
  public final void endLost(Effect itsEffect) {
    hit(Probe.MEMORY_LOST_IN_FLIGHT);
    end(
        Status.MEMORY_LOST,
        itsEffect,
        "its arena was closed, or its file cut short, before it ended");
  }

  /** Ends it. The device must be done with it. Its fields last until it is delivered. */
  public final void end(Status outcome, Effect itsEffect, String text) {
    if (ended || payload.isInFlight()) {
      throw new IllegalStateException("ended twice, or with work outstanding: " + describe());
    }
    ended = true;
    if (!outcome.equals(Status.DONE)) {
      troubled = true;
      conclude(outcome, itsEffect, text);
      countFailure();
    }
    stopTimer();
    payload.release();
    requests.onEnded(index());
    onEnded();
  }

  public final boolean hasEnded() {
    return ended;
  }

  /** Leaves one of its connection's lists, which a flush or a close may have been waiting for. */
  protected final void leave(Chain.Link<?> link) {
    if (link.isLinked()) {
      link.unlink();
      Objects.requireNonNull(connection).markReady();
    }
  }

  protected final void hit(Probe probe) {
    requests.counters.hit(probe);
  }

  @Override
  public final long request() {
    return id();
  }

  @Override
  public final Status status() {
    return status;
  }

  @Override
  public final Effect effect() {
    return effect;
  }

  @Override
  public final String detail() {
    return detail;
  }

  @Override
  public final @Nullable Endpoint endpoint() {
    return connection == null ? null : connection.endpoint;
  }

  @Override
  public final long tag() {
    return tag;
  }

  @Override
  public final long length() {
    return length;
  }

  @Override
  public long value() {
    return 0;
  }

  @Override
  public MemorySegment body() {
    return Payload.EMPTY;
  }

  protected @Nullable Claim claimed() {
    return null;
  }

  @Override
  public final Claim claim() {
    return Outcome.requireClaim(claimed());
  }

  @Override
  public final Result copy() {
    return new Outcome(
        id(),
        status,
        effect,
        detail,
        endpoint(),
        tag,
        length,
        value(),
        errorCode(),
        body(),
        claimed());
  }

  @Override
  public final String toString() {
    return ended ? name() + ": " + status + (detail.isEmpty() ? "" : " (" + detail + ")") : name();
  }

  /** Says what it is and what it waits for. */
  public final String describe() {
    return name()
        + " "
        + (ended ? "has ended, and waits for progress to run its callback" : waitsFor())
        + (cancelled == null ? "" : ", and was asked to end as " + cancelled);
  }

  private String name() {
    String bytes = payload.length() > 0 ? " of " + payload.length() + " bytes" : "";
    String where = connection == null ? "" : " on " + connection;
    return kind() + " #" + Long.toHexString(id()) + particulars() + bytes + where;
  }

  /** Returns whether the application started it, and not the library on its way. */
  protected boolean isUsersOwn() {
    return counted;
  }

  private void countFailure() {
    if (isUsersOwn() && connection != null) {
      connection.tally.onFailure(status);
    } else if (isUsersOwn()) {
      requests.counters.onFailure(status);
    }
  }

  private void conclude(Status outcome, Effect itsEffect, String text) {
    status = outcome;
    effect = itsEffect;
    detail = text;
  }

  private void onAlarm() {
    if (cancelled == null) {
      cancel(Status.TIMED_OUT);
    } else {
      onGraceOver();
    }
  }

  private void stopTimer() {
    if (timer != null) {
      timer.stop();
    }
  }
}
