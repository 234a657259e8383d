package dev.twinwire.core.call;

import dev.twinwire.Completion;
import dev.twinwire.Effect;
import dev.twinwire.Result;
import dev.twinwire.Status;
import dev.twinwire.core.memory.Payload;
import dev.twinwire.core.message.Exchange;
import dev.twinwire.core.message.Inbound;
import dev.twinwire.core.message.Receive;
import dev.twinwire.core.message.Send;
import dev.twinwire.core.operation.Request;
import dev.twinwire.core.operation.Requests;
import dev.twinwire.core.transmit.Outbox;
import dev.twinwire.core.util.Chain;
import dev.twinwire.core.wire.Wire;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/**
 * A call from here: a send of the body and a receive of the reply, each a request of its own. The
 * call ends when its outcome is known and both have ended. Its id is the tag of both, so a reply
 * that comes too late finds nothing.
 */
final class PendingCall extends Request implements Exchange {
  /** Its place among its connection's calls. */
  final Chain.Link<PendingCall> link = new Chain.Link<>(this);

  private final Caller caller;
  private @Nullable Send send;
  private @Nullable Receive receive;
  private int replyCode;
  private MemorySegment reply = Payload.EMPTY;
  private @Nullable Status outcome;
  private Effect outcomeEffect = Effect.UNKNOWN;
  private String outcomeDetail = "";

  PendingCall(Requests requests, Caller caller) {
    super(requests);
    this.caller = caller;
  }

  /** Returns memory for a body that is then its receiver's to keep; null if there is none. */
  static @Nullable MemorySegment allocateBody(long length) {
    try {
      return length == 0 ? Payload.EMPTY : Arena.ofAuto().allocate(length, Long.BYTES);
    } catch (OutOfMemoryError e) {
      return null;
    }
  }

  void send(Send body, Outbox outbox, int handlerId) {
    concern(outbox.connection, 0, 0);
    send = body;
    body.addressAsPart(this, outbox, Wire.CALL, handlerId, id());
    outbox.submit(body);
  }

  boolean awaitsReply() {
    return outcome == null && receive == null;
  }

  void receive(Inbound message, long mostBytes) {
    replyCode = message.code();
    concern(connection(), 0, replyCode == Wire.REPLY_DONE ? message.length() : 0);
    MemorySegment body = length() > mostBytes ? null : allocateBody(message.length());
    if (body == null) {
      decide(
          Status.OVER_LIMIT,
          Effect.COMPLETE,
          "no room for a reply of " + message.length() + " bytes; raise Settings.maxCallBytes");
      message.discard();
      endIfOver();
      return;
    }
    reply = body;
    receive = message.newReceive(body, this, Completion.IGNORE);
    message.attach(receive);
  }

  void onConnectionLost(Status cause, String text) {
    decide(cause, Effect.UNKNOWN, text);
    endIfOver();
  }

  @Override
  public void onBegun() {
    caller.onCallBegun();
  }

  @Override
  public void onSent(Result sent) {
    send = null;
    caller.onCallSent();
    if (!sent.isDone() && receive == null) {
      boolean undecided = outcome == null || outcome.equals(cancelled());
      decide(sent.status(), sent.effect(), sent.detail());
      outcomeEffect = undecided ? sent.effect() : outcomeEffect;
    }
    endIfOver();
  }

  @Override
  public void onReceived(Result received) {
    receive = null;
    if (!received.isDone()) {
      decide(received.status(), Effect.UNKNOWN, received.detail());
    } else if (replyCode == Wire.REPLY_DONE) {
      decide(Status.DONE, Effect.COMPLETE, "");
    } else if (replyCode == Wire.REPLY_ERROR) {
      decide(Status.REMOTE_ERROR, Effect.UNKNOWN, Wire.decode(reply));
    } else {
      decide(Status.REFUSED, Effect.NONE, Wire.decode(reply));
    }
    endIfOver();
  }

  @Override
  public MemorySegment body() {
    return Status.DONE.equals(outcome) ? reply : Payload.EMPTY;
  }

  @Override
  protected void onCancel(Status cause) {
    // A reply that is arriving decides for itself: it may still win the race.
    if (receive != null) {
      receive.cancel(cause);
    } else {
      decide(cause, Effect.UNKNOWN, "");
    }
    if (send != null) {
      send.cancel(cause);
    }
    endIfOver();
  }

  @Override
  protected void onEnded() {
    leave(link);
  }

  @Override
  protected String kind() {
    return "call";
  }

  @Override
  protected String waitsFor() {
    return "waits for the reply";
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
