package dev.twinwire.core.engine;

import dev.twinwire.Completion;
import dev.twinwire.Effect;
import dev.twinwire.Status;
import dev.twinwire.Worker;
import dev.twinwire.core.pool.Block;
import dev.twinwire.core.wire.Protocol;
import dev.twinwire.core.wire.Wire;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/**
 * A call from here: a send of the body and a receive of the reply, each a request of its own. The
 * call ends when its outcome is known and both have ended. Its id is the tag of both, so a reply
 * that comes too late finds nothing.
 */
final class PendingCall {
  static final int LONGEST_ERROR_BYTES = 4096;

  private final Engine engine;
  private final Request call;
  private @Nullable Request send;
  private @Nullable Request receive;
  private @Nullable Status status;
  private Effect effect = Effect.UNKNOWN;
  private String detail = "";

  private PendingCall(Engine engine, Request call, Request send) {
    this.engine = engine;
    this.call = call;
    this.send = send;
  }

  static long start(
      Engine engine,
      Connection connection,
      int handlerId,
      MemorySegment body,
      Completion completion) {
    Block block = engine.memory.check(body, 0, body.byteSize(), false);
    Request call = engine.start(Request.Kind.CALL, completion);
    if (call == null) {
      return Worker.BUSY;
    }
    Request send = engine.requests.start(Request.Kind.SEND, Completion.IGNORE);
    PendingCall pending = new PendingCall(engine, call, send);
    call.subject = pending;
    call.connection = connection;
    connection.pendingCalls.add(call.ownerLink);
    send.payload.set(body, 0, body.byteSize(), block);
    send.channel = Wire.CALL;
    send.code = handlerId;
    send.tag = call.id();
    send.length = body.byteSize();
    send.onEnd = pending::onSent;
    connection.submissions.submit(send);
    return call.id();
  }

  /** Returns memory for a body that is then its receiver's to keep; null if there is none. */
  static @Nullable MemorySegment allocateBody(long length) {
    try {
      return length == 0 ? Outcome.EMPTY : Arena.ofAuto().allocate(length, Long.BYTES);
    } catch (OutOfMemoryError e) {
      return null;
    }
  }

  static void checkReply(int code, long length) {
    boolean error = code == Wire.REPLY_ERROR || code == Wire.REPLY_REFUSED;
    Protocol.require(
        code == Wire.REPLY_DONE || (error && length <= LONGEST_ERROR_BYTES),
        "its reply is of no known kind");
  }

  /** Takes a reply that begins to arrive. It is never kept waiting, so it needs no credits. */
  static void onReply(Engine engine, Inbound reply) {
    Request call = engine.requests.pending(reply.tag);
    if (call == null) {
      engine.noteLateReply(reply.tag);
    }
    if (call != null
        && call.subject instanceof PendingCall pending
        && reply.connection().equals(call.connection)
        && pending.status == null
        && pending.receive == null) {
      pending.receive(reply);
    } else {
      reply.discard();
    }
  }

  void cancel(Status cause) {
    // A reply that is arriving decides for itself: it may still win the race.
    if (receive != null) {
      engine.cancellation.cancel(receive, cause);
    } else {
      decide(cause, Effect.UNKNOWN, "");
    }
    if (send != null) {
      engine.cancellation.cancel(send, cause);
    }
    endIfOver();
  }

  void onConnectionLost(Status cause, String text) {
    decide(cause, Effect.UNKNOWN, text);
    endIfOver();
  }

  private void receive(Inbound reply) {
    int code = reply.code;
    call.length = code == Wire.REPLY_DONE ? reply.length : 0;
    MemorySegment body =
        call.length > engine.settings.maxCallBytes() ? null : allocateBody(reply.length);
    if (body == null) {
      decide(
          Status.OVER_LIMIT,
          Effect.COMPLETE,
          "no room for a reply of " + reply.length + " bytes; raise Settings.maxCallBytes");
      reply.discard();
      endIfOver();
      return;
    }
    Request request = engine.requests.start(Request.Kind.RECEIVE, Completion.IGNORE);
    request.payload.set(body, 0, body.byteSize(), null);
    request.onEnd = ended -> onReceived(ended, code, body);
    receive = request;
    reply.attach(request);
  }

  private void onSent(Request ended) {
    send = null;
    if (!ended.isDone() && receive == null) {
      boolean undecided = status == null || status.equals(call.cancelled);
      decide(ended.status, ended.effect, ended.detail);
      effect = undecided ? ended.effect : effect;
    }
    endIfOver();
  }

  private void onReceived(Request ended, int code, MemorySegment body) {
    receive = null;
    if (!ended.isDone()) {
      decide(ended.status, Effect.UNKNOWN, ended.detail);
    } else if (code == Wire.REPLY_DONE) {
      call.body = body;
      decide(Status.DONE, Effect.COMPLETE, "");
    } else if (code == Wire.REPLY_ERROR) {
      decide(Status.REMOTE_ERROR, Effect.UNKNOWN, Wire.decode(body));
    } else {
      decide(Status.REFUSED, Effect.NONE, Wire.decode(body));
    }
    endIfOver();
  }

  private void decide(Status outcome, Effect itsEffect, String text) {
    if (status == null) {
      status = outcome;
      effect = itsEffect;
      detail = text;
    }
  }

  private void endIfOver() {
    if (status != null && send == null && receive == null && call.phase != Request.Phase.ENDED) {
      engine.requests.end(call, status, effect, detail);
    }
  }
}
