package dev.twinwire.scenarios.shared;

import static dev.twinwire.scenarios.threaded.Stage.NEVER;

import dev.twinwire.Effect;
import dev.twinwire.RequestFailedException;
import dev.twinwire.SharedClaim;
import dev.twinwire.scenarios.script.Field;
import dev.twinwire.scenarios.script.Outcome;
import dev.twinwire.scenarios.script.Step;
import dev.twinwire.scenarios.script.Verb;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** One request of a script, and how it ended. */
final class Request {
  private static final long LOW_BITS = 0xFFFF_FFFFL;

  final Step step;
  final Verb verb;
  final Member member;

  /** Null if it belongs to no one connection. */
  final @Nullable End end;

  /** Its place in the order of the calls. */
  int id;

  long madeAt;
  @Nullable Lane lane;
  @Nullable Memory memory;

  /** Where a call's reply goes. */
  @Nullable Memory into;

  /** Null for a blocking call. */
  @Nullable CompletableFuture<Object> future;

  /** What it must throw at the call, if anything: any one of these. */
  final List<Class<? extends RuntimeException>> misuses = new ArrayList<>(0);

  /** What it must fail with, since only the worker can find it wrong. */
  @Nullable Class<? extends RuntimeException> fault;

  /** The steps that its callback takes. */
  final List<Runnable> sequels = new ArrayList<>(0);

  long deadline = NEVER;

  /** The {@code deadline} step that set the deadline, if one did. */
  @Nullable Step limit;

  long cancelledAt = NEVER;

  /** Whether it was made after the close of its endpoint or worker. */
  boolean afterClose;

  /** Whether that was the close of its worker. */
  boolean afterShutdown;

  Outcome outcome = Outcome.PENDING;

  /** Null while it is pending, and where the outcome does not tell. */
  @Nullable Effect effect;

  @Nullable RequestFailedException failure;
  long endedAt = NEVER;
  long length;
  long value;
  byte[] bytes = new byte[0];

  /** For a send, what took its message; for that, the send; for an answer, the call. */
  @Nullable Request partner;

  /** For a send: whether a receive that failed may have taken its message. */
  boolean maybeTaken;

  /** For a send: whether a flush or a close has vouched for it. */
  boolean confirmed;

  /** For a claim: what it gave, and the last request that used that. */
  @Nullable SharedClaim claim;

  @Nullable Request claimUse;
  @Nullable Served served;

  /** For an exposure, and for what accesses or revokes it. */
  @Nullable Exposed exposed;

  Request(Step step, Member member, @Nullable End end) {
    this.step = step;
    this.verb = step.verb();
    this.member = member;
    this.end = end;
  }

  Request(Step step, End end) {
    this(step, end.member, end);
  }

  End end() {
    return Objects.requireNonNull(end);
  }

  boolean isPending() {
    return outcome == Outcome.PENDING;
  }

  /** Returns when it was, or will be, told to end. */
  long dueAt() {
    return Math.min(deadline, cancelledAt);
  }

  boolean isGivenUp(long now) {
    return dueAt() <= now || (memory != null && memory.lost);
  }

  /** Returns whether it was given up before it ended. */
  boolean wasGivenUp(long now) {
    return isGivenUp(Math.min(now, endedAt));
  }

  /** Returns whether the engine counts it for as long as its future is pending. */
  boolean isSureToStay(long now) {
    return future != null
        && verb != Verb.CLOSE
        && !mayReportLoss()
        && fault == null
        && !isGivenUp(now);
  }

  /** Returns whether it may fail without starting, for sends that a lost connection took. */
  boolean mayReportLoss() {
    return verb == Verb.FLUSH && end().reconnects();
  }

  boolean isOutbound() {
    return end != null && end.sends.equals(lane);
  }

  boolean matchesMessages() {
    return verb == Verb.RECEIVE || verb == Verb.DISCARD || verb == Verb.CLAIM;
  }

  boolean endsSomething() {
    return verb == Verb.CLOSE || verb == Verb.ABORT || verb == Verb.REVOKE;
  }

  long size() {
    return step.amount(Field.SIZE);
  }

  /** A message's tag carries its send's id above the script's tag, which no mask looks at. */
  long wireTag() {
    return (long) id << Integer.SIZE | step.amount(Field.TAG);
  }

  long mask() {
    return step.amount(Field.MASK) & LOW_BITS;
  }

  boolean matches(Request send) {
    return ((step.amount(Field.TAG) ^ send.step.amount(Field.TAG)) & mask()) == 0
        && (end != null
            ? end.peers().contains(send.end())
            : send.end().link.nodes().contains(member.name)
                && !send.member.name.equals(member.name));
  }

  @Override
  public String toString() {
    return "'" + step + "'";
  }
}
