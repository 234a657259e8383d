package dev.twinwire.core.call;

import dev.twinwire.Call;
import dev.twinwire.CallHandler;
import dev.twinwire.Completion;
import dev.twinwire.Effect;
import dev.twinwire.Endpoint;
import dev.twinwire.Result;
import dev.twinwire.Status;
import dev.twinwire.core.connection.Connection;
import dev.twinwire.core.message.Exchange;
import dev.twinwire.core.message.Inbound;
import dev.twinwire.core.message.Send;
import dev.twinwire.core.pool.Block;
import dev.twinwire.core.stats.Log;
import dev.twinwire.core.util.Chain;
import dev.twinwire.core.util.Timers;
import dev.twinwire.core.wire.Wire;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/** A peer's call, from its admission until its answer has left. Every such call gets one answer. */
final class ServedCall implements Call, Exchange {
  private final Calls calls;
  private final Callee callee;
  private final Connection connection;
  private final long callerId;
  private final MemorySegment body;
  private final Chain.Link<ServedCall> link = new Chain.Link<>(this);
  private final Timers.Timer watchdog;
  private int sequenceSeen;
  private boolean answered;
  private boolean replyBegun;

  ServedCall(Calls calls, Callee callee, long callerId, MemorySegment body) {
    this.calls = calls;
    this.callee = callee;
    this.callerId = callerId;
    this.body = body;
    connection = callee.outbox.connection;
    callee.open.add(link);
    watchdog = calls.timers.newRoutine(this::checkOnPeer);
  }

  /** Receives the body, and then runs the handler. */
  void receive(Inbound message, CallHandler handler) {
    Completion onBody =
        result -> {
          watchdog.stop();
          if (result.isDone() && !calls.door.isSealed()) {
            serve(handler);
          } else {
            close();
          }
        };
    watchPeer();
    message.attach(message.newReceive(body, null, onBody));
  }

  @Override
  public Endpoint endpoint() {
    return connection.endpoint;
  }

  @Override
  public MemorySegment body() {
    return body;
  }

  @Override
  public long reply(MemorySegment memory, Completion completion) {
    calls.door.checkOpen(completion);
    checkUnanswered();
    Block block = calls.memory.check(memory, 0, memory.byteSize(), false);
    long id = answer(Wire.REPLY_DONE, memory, block, completion);
    connection.owner.push();
    return id;
  }

  @Override
  public void fail(String message) {
    calls.door.checkOpen();
    checkUnanswered();
    answerWithText(Wire.REPLY_ERROR, message);
  }

  void answerWithText(int code, String text) {
    answer(
        code,
        MemorySegment.ofArray(Wire.encode(text, Caller.LONGEST_ERROR_BYTES)),
        null,
        Completion.IGNORE);
  }

  @Override
  public void onBegun() {
    replyBegun = true;
  }

  @Override
  public void onSent(Result reply) {
    if (!replyBegun && connection.isOpen()) {
      // The caller has heard nothing, and must not be left waiting.
      answerWithText(Wire.REPLY_ERROR, "the reply was not sent: " + reply.status());
    } else {
      close();
    }
  }

  /** Gives up its place and its share of memory. May be repeated. */
  void close() {
    watchdog.stop();
    if (link.isLinked()) {
      link.unlink();
      calls.onClosed(callee, body.byteSize());
    }
  }

  private void watchPeer() {
    if (body.byteSize() > 0) {
      sequenceSeen = connection.nextSequence();
      watchdog.start(calls.settings.peerTimeout().toNanos());
    }
  }

  /**
   * A frozen process answers probes, but must not keep the memory that other peers' calls wait for.
   */
  private void checkOnPeer() {
    if (sequenceSeen == connection.nextSequence() && calls.isShortOfMemory()) {
      connection.owner.fail(
          Status.PEER_FAILED,
          "it stood still in mid-call for "
              + calls.settings.peerTimeout()
              + " while other calls waited");
    } else {
      watchPeer();
    }
  }

  private void serve(CallHandler handler) {
    String failure = "the handler was interrupted by an error";
    try {
      handler.onCall(this);
      failure = null;
    } catch (Exception e) {
      failure = e.toString();
      if (answered) {
        Log.error("a call handler threw after it had answered", e);
      }
    } finally {
      if (failure != null && !answered) {
        answerWithText(Wire.REPLY_ERROR, failure);
      }
    }
  }

  private long answer(
      int code, MemorySegment memory, @Nullable Block block, Completion completion) {
    answered = true;
    Send reply = calls.sender.startPart(memory, block, completion);
    reply.addressAsPart(this, callee.outbox, Wire.REPLY, code, callerId);
    if (connection.isOpen()) {
      callee.outbox.add(reply);
      watchPeer();
    } else {
      reply.end(connection.refusal(), Effect.NONE, connection.detail());
    }
    return reply.id();
  }

  private void checkUnanswered() {
    if (answered) {
      throw new IllegalStateException("this call has been answered; reply or fail once");
    }
  }
}
