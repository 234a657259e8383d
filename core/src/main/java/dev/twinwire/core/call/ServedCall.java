package dev.twinwire.core.call;

import dev.twinwire.Call;
import dev.twinwire.CallHandler;
import dev.twinwire.Completion;
import dev.twinwire.Effect;
import dev.twinwire.Endpoint;
import dev.twinwire.Result;
import dev.twinwire.core.connection.Connection;
import dev.twinwire.core.inspect.Probe;
import dev.twinwire.core.memory.LentBody;
import dev.twinwire.core.memory.Payload;
import dev.twinwire.core.message.Exchange;
import dev.twinwire.core.message.Inbound;
import dev.twinwire.core.message.Receive;
import dev.twinwire.core.message.Send;
import dev.twinwire.core.pool.Block;
import dev.twinwire.core.stats.Log;
import dev.twinwire.core.util.Chain;
import dev.twinwire.core.wire.Greeting;
import dev.twinwire.core.wire.Wire;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A peer's call, from its admission until its answer has left. Every such call gets one answer,
 * unless it is cancelled.
 *
 * <p>It has a place among its connection's open calls, and room for its body. A cancel frees the
 * place. It frees the room too, unless the body is lent: that stays until the handler is done with
 * it.
 */
public final class ServedCall implements Call, Exchange {
  private enum State {
    ARRIVING,
    ARRIVED,
    WITH_HANDLER,
    REPLYING,
    OVER
  }

  /** Its place among the arriving or the ready. */
  final Chain.Link<ServedCall> queueLink = new Chain.Link<>(this);

  final Room.Loan loan = new Room.Loan();

  private final Chain.Link<ServedCall> place = new Chain.Link<>(this);

  /** Its place among the worker's served calls, or its spare ones. */
  private final Chain.Link<ServedCall> member = new Chain.Link<>(this);

  private final Calls calls;
  private final Watchdog watchdog;
  private final @Nullable LentBody lent;
  private MemorySegment kept = Payload.EMPTY;
  private State state = State.OVER;
  private @Nullable Callee callee;
  private @Nullable CallHandler handler;
  private @Nullable Runnable onCancel;
  private long callerId;
  private int handlerId;
  private long length;
  private boolean cancelled;
  private boolean replyBegun;

  /** Who needs its body: the call until it is over, and a handler while it runs. */
  private int holds;

  ServedCall(Calls calls, boolean isLent) {
    this.calls = calls;
    lent = isLent ? new LentBody(calls.memory) : null;
    watchdog = new Watchdog(calls, loan);
  }

  /** Takes memory to keep, or if it is lent finds its own. Returns false if there is none. */
  boolean takeMemory(long bytes, @Nullable MemorySegment toKeep) {
    kept = Objects.requireNonNullElse(toKeep, Payload.EMPTY);
    return lent != null ? lent.allocate(bytes) : toKeep != null;
  }

  void open(Callee from, Inbound message, Room.Loan room) {
    callee = from;
    callerId = message.tag();
    handlerId = message.code();
    length = message.length();
    cancelled = false;
    replyBegun = false;
    holds = 1;
    state = State.ARRIVING;
    room.moveTo(loan);
    from.open.add(place);
    calls.served.add(member);
  }

  /** Receives the body, and then has the handler run. */
  void receive(Inbound message, CallHandler itsHandler) {
    handler = itsHandler;
    Receive receive = calls.matching.startPart(this);
    if (lent != null) {
      lent.offerTo(receive.payload);
    } else {
      receive.payload.set(kept, 0, length, null);
    }
    if (calls.isSmall(length)) {
      callee().arriving.add(queueLink);
    }
    watchIfLarge();
    message.attach(receive);
  }

  void refuse(String reason) {
    answerWithText(Wire.REPLY_REFUSED, reason);
  }

  long callerId() {
    return callerId;
  }

  boolean hasArrived() {
    return state != State.ARRIVING;
  }

  @Override
  public void onReceived(Result body) {
    watchdog.stop();
    if (!body.isDone()) {
      drop();
      return;
    }
    state = State.ARRIVED;
    if (queueLink.isLinked()) {
      callee().passOnArrived();
    } else {
      callee().passOn(this);
    }
  }

  void serve() {
    if (calls.door.isSealed()) {
      finish();
      return;
    }
    state = State.WITH_HANDLER;
    String failure = "the handler was interrupted by an error";
    hold();
    try {
      Objects.requireNonNull(handler).onCall(this);
      failure = null;
    } catch (Exception e) {
      failure = e.toString();
      if (state != State.WITH_HANDLER) {
        Log.error("a call handler threw after it had answered", e);
      }
    } finally {
      if (failure != null && state == State.WITH_HANDLER) {
        answerWithText(Wire.REPLY_ERROR, failure);
      }
      leaveToHandlerIfCancelled();
      release();
    }
  }

  /** Keeps its body, and the object, from being reused until {@link #release}. */
  public void hold() {
    holds++;
  }

  public void release() {
    if (--holds > 0 || !member.isLinked()) {
      return;
    }
    member.unlink();
    loan.repay();
    handler = null;
    if (lent != null) {
      lent.free();
      callee = null;
      calls.recycle(member);
    }
  }

  void onCallerGaveUp() {
    if (state == State.ARRIVED) {
      calls.counters.hit(Probe.CALL_CANCELLED_WHILE_WAITING);
      drop();
    } else if (state == State.WITH_HANDLER) {
      calls.counters.hit(Probe.CALL_CANCELLED_IN_HANDLER);
      cancel();
    }
  }

  /** Its send or receive has ended by now. A call that had arrived still gets to its handler. */
  void onConnectionLost() {
    cancel();
  }

  void onWorkerClosed() {
    holds = 1;
    release();
  }

  @Override
  public Endpoint endpoint() {
    return callee().connection.endpoint;
  }

  @Override
  public MemorySegment body() {
    checkNotGivenBack();
    return lent == null ? kept : lent.segment();
  }

  @Override
  public long reply(MemorySegment memory, Completion completion) {
    checkMayAnswer(completion);
    Block block = calls.memory.check(memory, 0, memory.byteSize(), false);
    Send reply = calls.sender.startPart(completion);
    reply.payload.set(memory, 0, memory.byteSize(), block);
    return answerNow(reply);
  }

  @Override
  public long reply(List<MemorySegment> segments, Completion completion) {
    checkMayAnswer(completion);
    List<Payload.Part> parts = calls.memory.check(segments, false);
    Send reply = calls.sender.startPart(completion);
    reply.payload.set(parts);
    return answerNow(reply);
  }

  @Override
  public void fail(String message) {
    fail(0, message);
  }

  @Override
  public void fail(int errorCode, String message) {
    checkMayAnswer(Completion.IGNORE);
    if (errorCode != 0 && callee().connection.peerHas(Greeting.ERROR_CODES)) {
      answerWith(Wire.REPLY_CODED, Wire.encodeError(errorCode, message));
    } else {
      answerWithText(Wire.REPLY_ERROR, message);
    }
  }

  @Override
  public boolean isCancelled() {
    calls.door.checkThread();
    return cancelled;
  }

  @Override
  public void onCancel(Runnable callback) {
    calls.door.checkOpen();
    checkNotGivenBack();
    onCancel = Objects.requireNonNull(callback, "callback");
    tellIfCancelled();
  }

  @Override
  public void onBegun() {
    replyBegun = true;
  }

  @Override
  public void onSent(Result reply) {
    if (!replyBegun && callee().connection.isOpen()) {
      // The caller has heard nothing, and must not be left waiting.
      answerWithText(Wire.REPLY_ERROR, "the reply was not sent: " + reply.status());
    } else {
      finish();
    }
  }

  /** Says what it waits for, unless that is a request, which speaks for itself. */
  Optional<String> describe() {
    String name =
        "call of handler " + handlerId + " with " + length + " bytes from " + callee().connection;
    String givenUp = cancelled ? ", though it was cancelled" : "";
    return switch (state) {
      case ARRIVING, REPLYING -> Optional.empty();
      case ARRIVED -> Optional.of(name + " waits for its handler to run");
      case WITH_HANDLER -> Optional.of(name + " waits for its handler's answer" + givenUp);
      case OVER -> Optional.of(name + " waits for its handler to return");
    };
  }

  private Callee callee() {
    checkNotGivenBack();
    return Objects.requireNonNull(callee);
  }

  private void cancel() {
    cancelled = true;
    leavePlace();
    tellIfCancelled();
    leaveToHandlerIfCancelled();
  }

  /** A kept body that nobody waits for is the application's business alone. */
  private void leaveToHandlerIfCancelled() {
    if (cancelled && lent == null && state == State.WITH_HANDLER) {
      member.unlink();
      loan.repay();
    }
  }

  private void tellIfCancelled() {
    Runnable callback = onCancel;
    if (cancelled && callback != null) {
      onCancel = null;
      calls.requests.notice(_ -> callback.run());
    }
  }

  private void drop() {
    Callee from = callee();
    queueLink.unlink();
    finish();
    from.passOnArrived();
  }

  /** The one place where it ends. */
  private void finish() {
    state = State.OVER;
    onCancel = null;
    watchdog.stop();
    leavePlace();
    release();
  }

  private void leavePlace() {
    if (place.isLinked()) {
      place.unlink();
      callee().onPlaceFreed();
    }
  }

  private void watchIfLarge() {
    if (!calls.isSmall(length)) {
      watchdog.watch(callee().connection);
    }
  }

  private void answerWithText(int code, String text) {
    answerWith(code, MemorySegment.ofArray(Wire.encode(text, Wire.LONGEST_ERROR_BYTES)));
  }

  private void answerWith(int code, MemorySegment body) {
    Send reply = calls.sender.startPart(Completion.IGNORE);
    reply.payload.set(body, 0, body.byteSize(), null);
    answer(code, reply);
  }

  private long answerNow(Send reply) {
    Connection connection = callee().connection;
    answer(Wire.REPLY_DONE, reply);
    connection.owner.push();
    return reply.id();
  }

  private void answer(int code, Send reply) {
    Callee to = callee();
    state = State.REPLYING;
    reply.addressAsPart(this, to.outbox, Wire.REPLY, code, callerId);
    if (!to.connection.isOpen()) {
      reply.end(to.connection.refusal(), Effect.NONE, to.connection.detail());
    } else if (cancelled) {
      // It ends as one does that the caller discards.
      replyBegun = true;
      reply.succeed();
    } else {
      watchIfLarge();
      to.outbox.add(reply);
    }
  }

  private void checkMayAnswer(Completion completion) {
    calls.door.checkOpen(completion);
    if (state != State.WITH_HANDLER) {
      throw new IllegalStateException("this call has been answered; reply or fail once");
    }
  }

  private void checkNotGivenBack() {
    if (callee == null) {
      throw new IllegalStateException(
          "this call was lent until its answer; copy what you need before you answer");
    }
  }
}
