package dev.twinwire.scenarios.exec;

import dev.twinwire.Claim;
import dev.twinwire.Effect;
import dev.twinwire.Result;
import dev.twinwire.scenarios.script.Field;
import dev.twinwire.scenarios.script.Outcome;
import dev.twinwire.scenarios.script.Step;
import dev.twinwire.scenarios.script.Verb;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** One operation that a step has started, and all that has been seen of it. */
final class Request {
  /** How far a send's message has come, as the reference matcher sees it. */
  enum Stage {
    QUEUED,
    DEPARTED,
    WAITING,
    CLAIMED,
    MATCHED,
    VANISHED
  }

  /** Counts the run's requests, so it orders them. */
  final long serial;

  final Step step;
  final Verb verb;
  final ScriptNode node;

  /** Where it was started; null for a request of the whole worker. */
  final @Nullable End end;

  /** Steps to carry out inside its callback. */
  final List<Step> followers = new ArrayList<>(0);

  long id;
  long startedAtNanos;
  long endedAtNanos = End.NEVER;
  Outcome outcome = Outcome.PENDING;
  @Nullable Result result;
  @Nullable Loan loan;

  /** The memory that a call brings for its reply. */
  @Nullable Loan replyLoan;

  boolean cancelled;
  boolean hadDeadline;

  /** It asks for what the peer must turn down. */
  boolean mayBeRefused;

  /** It is a call whose reply is longer than its worker allocates memory for. */
  boolean replyTooLong;

  /** The earliest deadline that it has had; replacing one that has passed comes too late. */
  long deadlineNanos = End.NEVER;

  /** The one that must strike. One that had passed when this replaced it only may have. */
  long newestDeadlineNanos = End.NEVER;

  /** From when it is to end within the grace period, on its node's unhindered clock. */
  long dueNanos = End.NEVER;

  byte[] sent = {};

  /** What a receive, read or call got. */
  byte[] received = {};

  /** Its endpoint had already begun to close when it was started. */
  boolean late;

  /** The script had closed its connection at this end when it was started. */
  boolean afterClose;

  /** The peer's side of a call, from when its handler has run. */
  @Nullable Served served;

  Stage stage = Stage.QUEUED;

  /** The send that a receive matched and the reverse; a call's answer and the reverse. */
  @Nullable Request partner;

  /** A flush or a graceful close has said that this send was delivered. */
  boolean confirmed;

  /** What a claim took. */
  @Nullable Claim claim;

  Request(long serial, Step step, ScriptNode node, @Nullable End end, long nowNanos) {
    this.startedAtNanos = nowNanos;
    this.serial = serial;
    this.step = step;
    this.verb = step.verb();
    this.node = node;
    this.end = end;
  }

  boolean isPending() {
    return outcome == Outcome.PENDING;
  }

  boolean isDone() {
    return outcome == Outcome.DONE;
  }

  /** Returns whether it is a receive that got its message, all of it or as much as fitted. */
  boolean hasReceived() {
    return isDone() || outcome == Outcome.TRUNCATED;
  }

  boolean hadNoEffect() {
    return result != null && result.effect() == Effect.NONE;
  }

  boolean hasLostMemory() {
    return (loan != null && loan.lost) || (replyLoan != null && replyLoan.lost);
  }

  /** Returns the memory that it is to fill, if any. */
  @Nullable Loan target() {
    return loan != null && loan.writable ? loan : replyLoan;
  }

  /** Returns whether the script gave it cause to end early, while it was pending. */
  boolean isGivenUp(long nowNanos) {
    return cancelled || isOverdue(nowNanos) || hasLostMemory();
  }

  /** Returns whether its deadline passed while it was pending. */
  boolean isOverdue(long nowNanos) {
    return Math.min(nowNanos, endedAtNanos) >= deadlineNanos;
  }

  /** Returns whether the script gave it up, and it has not succeeded all the same. */
  boolean isWithdrawn(long nowNanos) {
    return isGivenUp(nowNanos) && !hasReceived();
  }

  /** Returns whether another like it starts when it has succeeded. */
  boolean isLoad() {
    return step.has(Field.AGAIN);
  }

  /** Returns how many bytes of {@link #received} can be compared with those of a send. */
  int comparableBytes(Request send) {
    long length = Math.min(send.size(), size());
    if (step.isSparse() && send.step.isSparse()) {
      return SparsePages.covered(length);
    }
    return (int)
        (step.isSparse() || send.step.isSparse()
            ? Math.min(length, SparsePages.OWN_BYTES)
            : length);
  }

  /** Returns the connection that it depends on, which for a receive may be its message's. */
  @Nullable End involved() {
    return end == null && partner != null ? partner.end().other() : end;
  }

  /** For requests that are started on an endpoint. */
  End end() {
    return Objects.requireNonNull(end);
  }

  /** For requests that have memory. */
  Loan loan() {
    return Objects.requireNonNull(loan);
  }

  long size() {
    return step.amount(Field.SIZE);
  }

  long tag() {
    return step.amount(Field.TAG);
  }

  @Override
  public String toString() {
    return "'" + step + "'";
  }
}
