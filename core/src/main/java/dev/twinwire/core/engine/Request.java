package dev.twinwire.core.engine;

import dev.twinwire.Claim;
import dev.twinwire.Completion;
import dev.twinwire.Effect;
import dev.twinwire.Endpoint;
import dev.twinwire.Inbox;
import dev.twinwire.Result;
import dev.twinwire.Status;
import dev.twinwire.core.match.PostedQueue;
import dev.twinwire.core.request.Slot;
import dev.twinwire.core.util.Chain;
import dev.twinwire.core.util.Timers;
import dev.twinwire.core.wire.Wire;
import java.lang.foreign.MemorySegment;
import java.util.Locale;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One pending operation, and then its result. The object is reused. */
final class Request extends Slot implements Result {
  enum Kind {
    SEND,
    RECEIVE,
    DISCARD,
    CLAIM,
    WRITE,
    READ,
    COMPARE_AND_SWAP,
    FETCH_AND_ADD,
    BIND,
    FLUSH,
    CALL,
    CONNECT,
    CLOSE,
    ABORT,
    REVOKE,
    /** Carries a call of a user's handler to where users' code may run. */
    NOTICE
  }

  enum Phase {
    NEW("waits for the connection or the peer"),
    QUEUED("waits for its turn to be sent"),
    MOVING("is being sent"),
    AWAITING_GRANT("waits for the peer to receive it"),
    SETTLING("waits for the device before it confirms the data"),
    FINISHING("waits for the device"),
    POSTED("waits for a matching message"),
    MATCHED("waits for the rest of its message"),
    ENDED("has ended, and waits for progress to run its callback");

    final String description;

    Phase(String description) {
      this.description = description;
    }
  }

  /** What the request's timer stands for. */
  enum Alarm {
    DEADLINE,
    PATIENCE,
    GRACE
  }

  final Payload payload = new Payload();

  /** Its place in one of an outbox's queues. */
  final Chain.Link<Request> queueLink = new Chain.Link<>(this);

  /** Its place among its connection's or exposure's requests. */
  final Chain.Link<Request> ownerLink = new Chain.Link<>(this);

  final PostedQueue.Entry<Request> posting = new PostedQueue.Entry<>(this);

  Kind kind = Kind.NOTICE;
  Phase phase = Phase.NEW;
  @Nullable Completion completion;
  @Nullable Connection connection;
  boolean counted;

  /** Runs at the instant of the end, for a request that is part of another. */
  @Nullable Consumer<Request> onEnd;

  /**
   * The call of a CALL, the window of a BIND, the region of a one-sided operation, the message of a
   * receive.
   */
  @Nullable Object subject;

  Timers.@Nullable Timer timer;
  Alarm alarm = Alarm.DEADLINE;

  /** How a cancel or deadline asked it to end; it may still succeed. */
  @Nullable Status cancelled;

  /** How it will end, once the device has let go of its memory. */
  @Nullable Status verdict;

  /** Its order among its endpoint's outgoing requests; for a flush, the work that it waits for. */
  long sequence;

  /** How many bytes have been handed to the device, and up to where they may be. */
  long position;

  long limit;

  /** How many work requests may touch its memory. */
  int outstanding;

  int channel;
  int code;
  boolean eager;

  /** The current grant's flags. */
  int grant;

  /** The remote address of position 0; for a one-sided operation, the offset in its region. */
  long remote;

  int remoteKey;
  long operand;
  long swap;

  Status status = Status.DONE;
  Effect effect = Effect.NONE;
  String detail = "";
  long tag;
  long length;
  long value;
  @Nullable MemorySegment body;
  @Nullable Claim claim;

  /**
   * Makes a free slot a new request. Here and on the other hot paths, a reference that is already
   * there is not stored again: under G1 each store into an old object costs a memory fence.
   */
  void open(Kind newKind, Completion newCompletion) {
    if (kind != newKind) {
      kind = newKind;
    }
    phase = Phase.NEW;
    completion = newCompletion;
    counted = false;
  }

  @SuppressWarnings("ReferenceEquality") // Only to skip stores.
  void conclude(Status newStatus, Effect newEffect, String newDetail) {
    phase = Phase.ENDED;
    if (status != newStatus || effect != newEffect || detail != newDetail) {
      status = newStatus;
      effect = newEffect;
      detail = newDetail;
    }
  }

  /** Returns the connection of a request that must have one. */
  Connection connection() {
    return Objects.requireNonNull(connection);
  }

  <T> T subject(Class<T> type) {
    return type.cast(Objects.requireNonNull(subject));
  }

  /** Drops all that it refers to, so that a free slot keeps nothing alive. */
  void clear() {
    completion = null;
    connection = null;
    onEnd = null;
    subject = null;
    cancelled = null;
    verdict = null;
    body = null;
    claim = null;
    position = 0;
    code = 0;
    tag = 0;
    length = 0;
    value = 0;
  }

  @Override
  public long request() {
    return id();
  }

  @Override
  public Status status() {
    return status;
  }

  @Override
  public Effect effect() {
    return effect;
  }

  @Override
  public String detail() {
    return detail;
  }

  @Override
  public @Nullable Endpoint endpoint() {
    return connection;
  }

  @Override
  public long tag() {
    return tag;
  }

  @Override
  public long length() {
    return length;
  }

  @Override
  public long value() {
    return value;
  }

  @Override
  public MemorySegment body() {
    return body == null ? Outcome.EMPTY : body;
  }

  @Override
  public Claim claim() {
    return Outcome.requireClaim(claim);
  }

  @Override
  public Result copy() {
    return new Outcome(id(), status, effect, detail, connection, tag, length, value, body(), claim);
  }

  @Override
  public String toString() {
    if (phase == Phase.ENDED) {
      return name() + ": " + status + (detail.isEmpty() ? "" : " (" + detail + ")");
    }
    return name();
  }

  /** Says what it is and what it waits for. */
  String describe() {
    String wait =
        switch (kind) {
          case CALL -> "waits for the reply";
          case FLUSH -> "waits for earlier requests and the peer's device";
          case CLOSE -> "waits for the endpoint's requests and its drain";
          case ABORT, REVOKE -> "waits for the device";
          default -> phase.description;
        };
    if (phase == Phase.ENDED) {
      wait = phase.description;
    } else if (connection != null && (phase == Phase.QUEUED || phase == Phase.MOVING)) {
      wait += " (" + connection.describeFlow() + ")";
    }
    return name()
        + " "
        + wait
        + (cancelled == null ? "" : ", and was asked to end as " + cancelled);
  }

  private String name() {
    StringBuilder text = new StringBuilder(kind.name().toLowerCase(Locale.ROOT).replace('_', '-'));
    text.append(" #").append(Long.toHexString(id()));
    if (phase == Phase.POSTED
        || phase == Phase.MATCHED
        || (kind == Kind.SEND && channel == Wire.TAGGED)) {
      text.append(" tag 0x").append(Long.toHexString(tag));
    }
    if (phase == Phase.POSTED && posting.mask() != Inbox.EXACT) {
      text.append(" mask 0x").append(Long.toHexString(posting.mask()));
    }
    if (payload.length > 0) {
      text.append(" of ").append(payload.length).append(" bytes");
    }
    return (connection == null ? text : text.append(" on ").append(connection)).toString();
  }
}
