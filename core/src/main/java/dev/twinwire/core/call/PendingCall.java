package dev.twinwire.core.call;

import dev.twinwire.Effect;
import dev.twinwire.Result;
import dev.twinwire.Status;
import dev.twinwire.core.memory.Payload;
import dev.twinwire.core.message.Exchange;
import dev.twinwire.core.message.Inbound;
import dev.twinwire.core.message.Receive;
import dev.twinwire.core.message.Send;
import dev.twinwire.core.operation.Request;
import dev.twinwire.core.transmit.Outbox;
import dev.twinwire.core.util.Chain;
import dev.twinwire.core.wire.Wire;
import java.lang.foreign.MemorySegment;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A call from here: a send of the body and a receive of the reply, each a request of its own. The
 * call ends when its outcome is known and both have ended. Its id is the tag of both, so a reply
 * that comes too late finds nothing. Its payload is the caller's memory for the reply, if there is
 * any.
 */
final class PendingCall extends Request implements Exchange {
  /** Its place among its connection's calls. */
  final Chain.Link<PendingCall> link = new Chain.Link<>(this);

  /** The room for its reply, until the application has that. */
  final Room.Loan loan = new Room.Loan();

  private final Calls calls;
  private final Watchdog watchdog;
  private @Nullable Caller caller;
  private boolean hasMemory;
  private @Nullable Send send;

  /** Whether the peer has the whole call, and has not begun to answer. */
  private boolean withPeer;

  private boolean replied;
  private @Nullable Inbound waitingReply;
  private @Nullable Receive receive;
  private int replyCode;
  private int errorCode;
  private MemorySegment reply = Payload.EMPTY;
  private @Nullable Status outcome;
  private Effect outcomeEffect = Effect.UNKNOWN;
  private String outcomeDetail = "";

  PendingCall(Calls calls) {
    super(calls.requests);
    this.calls = calls;
    watchdog = new Watchdog(calls, loan);
  }

  void send(Caller from, boolean hasMemoryForReply, Send body, Outbox outbox, int handlerId) {
    concern(outbox.connection, 0, 0);
    caller = from;
    hasMemory = hasMemoryForReply;
    send = body;
    body.addressAsPart(this, outbox, Wire.CALL, handlerId, id());
    outbox.submit(body);
  }

  boolean awaitsReply() {
    return outcome == null && !replied;
  }

  /** Takes its reply, and returns whether that has to wait for memory. */
  boolean onReply(Inbound message) {
    replied = true;
    replyCode = message.code();
    boolean done = replyCode == Wire.REPLY_DONE;
    concern(connection(), 0, done ? message.length() : 0);
    waitingReply = message;
    if (done && hasMemory) {
      Receive into = calls.matching.startPart(this);
      into.payload.setLike(payload);
      attach(into);
    } else if (length() > calls.settings.maxCallBytes()) {
      turnDown("; raise Settings.maxCallBytes, or give the call memory for it");
    }
    return waitingReply != null;
  }

  /** Receives an error's text, or learns how a reply was lost while it waited. */
  void receiveText() {
    long length = replyCode == Wire.REPLY_DONE ? 0 : Objects.requireNonNull(waitingReply).length();
    receiveInto(MemorySegment.ofArray(new byte[(int) length]));
  }

  void receiveToKeep(@Nullable MemorySegment memory, Room.@Nullable Loan room) {
    if (memory == null) {
      turnDown("; raise -XX:MaxDirectMemorySize, or give the call memory for it");
      return;
    }
    if (room != null) {
      room.moveTo(loan);
      watchdog.watch(Objects.requireNonNull(connection()));
    }
    receiveInto(memory);
  }

  void onConnectionLost(Status cause, String text) {
    decide(cause, Effect.UNKNOWN, text);
    dropWaitingReply();
    endIfOver();
  }

  @Override
  public void onBegun() {
    caller().onCallBegun();
  }

  @Override
  public void onSent(Result sent) {
    send = null;
    withPeer = sent.isDone();
    caller().onCallSent();
    if (!sent.isDone() && receive == null && waitingReply == null) {
      boolean undecided = outcome == null || outcome.equals(cancelled());
      decide(sent.status(), sent.effect(), sent.detail());
      outcomeEffect = undecided && !replied ? sent.effect() : outcomeEffect;
    }
    endIfOver();
  }

  @Override
  public void onReceived(Result received) {
    receive = null;
    watchdog.stop();
    if (received.status().equals(Status.TRUNCATED)) {
      decide(Status.TRUNCATED, Effect.COMPLETE, "the reply has " + length() + " bytes");
    } else if (!received.isDone()) {
      decide(received.status(), Effect.UNKNOWN, received.detail());
    } else if (replyCode == Wire.REPLY_DONE) {
      decide(Status.DONE, Effect.COMPLETE, "");
    } else if (replyCode == Wire.REPLY_REFUSED) {
      decide(Status.REFUSED, Effect.NONE, Wire.decode(reply));
    } else if (replyCode == Wire.REPLY_ERROR) {
      decide(Status.REMOTE_ERROR, Effect.UNKNOWN, Wire.decode(reply));
    } else {
      errorCode = Wire.codeOfError(reply);
      decide(Status.REMOTE_ERROR, Effect.UNKNOWN, Wire.textOfError(reply));
    }
    endIfOver();
  }

  @Override
  public MemorySegment body() {
    return Status.DONE.equals(outcome) ? reply : Payload.EMPTY;
  }

  @Override
  public int errorCode() {
    return errorCode;
  }

  @Override
  protected void onCancel(Status cause) {
    // A reply that is arriving decides for itself: it may still win the race.
    if (receive != null) {
      receive.cancel(cause);
    } else {
      decide(cause, Effect.UNKNOWN, "");
      dropWaitingReply();
    }
    if (send != null) {
      send.cancel(cause);
    }
    endIfOver();
  }

  @Override
  protected void onEnded() {
    if (withPeer && !replied) {
      caller().onCallGivenUp(id());
    }
    leave(link);
  }

  @Override
  protected void clear() {
    super.clear();
    loan.repay();
    caller = null;
    hasMemory = false;
    send = null;
    withPeer = false;
    replied = false;
    waitingReply = null;
    receive = null;
    replyCode = 0;
    errorCode = 0;
    reply = Payload.EMPTY;
    outcome = null;
    outcomeEffect = Effect.UNKNOWN;
    outcomeDetail = "";
  }

  @Override
  protected String kind() {
    return "call";
  }

  @Override
  protected String waitsFor() {
    return waitingReply == null
        ? "waits for the reply"
        : "waits for room for its reply of " + length() + " bytes; see Settings.maxCallBytes";
  }

  private Caller caller() {
    return Objects.requireNonNull(caller);
  }

  private void receiveInto(MemorySegment memory) {
    reply = memory;
    Receive into = calls.matching.startPart(this);
    into.payload.set(memory, 0, memory.byteSize(), null);
    attach(into);
  }

  private void attach(Receive into) {
    Inbound message = Objects.requireNonNull(waitingReply);
    waitingReply = null;
    receive = into;
    message.attach(into);
  }

  private void turnDown(String remedy) {
    decide(
        Status.OVER_LIMIT,
        Effect.COMPLETE,
        "no room for a reply of " + length() + " bytes" + remedy);
    dropWaitingReply();
    endIfOver();
  }

  private void dropWaitingReply() {
    Inbound message = waitingReply;
    if (message != null) {
      waitingReply = null;
      message.discard();
      caller().onReplyDropped();
    }
  }

  private void decide(Status status, Effect effect, String detail) {
    if (outcome == null) {
      outcome = status;
      outcomeEffect = effect;
      outcomeDetail = detail;
    }
  }

  private void endIfOver() {
    if (outcome != null && send == null && receive == null && !hasEnded()) {
      end(outcome, outcomeEffect, outcomeDetail);
    }
  }
}
