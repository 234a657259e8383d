package dev.twinwire.core.engine;

import dev.twinwire.Call;
import dev.twinwire.CallHandler;
import dev.twinwire.Completion;
import dev.twinwire.Effect;
import dev.twinwire.Endpoint;
import dev.twinwire.Status;
import dev.twinwire.core.pool.Block;
import dev.twinwire.core.stats.Log;
import dev.twinwire.core.util.Chain;
import dev.twinwire.core.util.Timers;
import dev.twinwire.core.wire.Wire;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/** A peer's call, from its admission until its answer has left. Every such call gets one answer. */
final class ServedCall implements Call {
  private final Engine engine;
  private final Connection connection;
  private final long callerId;
  private final MemorySegment body;
  private final Chain.Link<ServedCall> link = new Chain.Link<>(this);
  private final Timers.Timer watchdog;
  private int sequenceSeen;
  private boolean answered;
  private boolean replyBegun;

  ServedCall(Engine engine, Connection connection, long callerId, MemorySegment body) {
    this.engine = engine;
    this.connection = connection;
    this.callerId = callerId;
    this.body = body;
    connection.openCalls.add(link);
    watchdog = engine.timers.newRoutine(this::checkOnPeer);
  }

  /** Receives the body, and then runs the handler. */
  void receive(Inbound message, CallHandler handler) {
    Request request =
        engine.requests.start(
            Request.Kind.RECEIVE,
            result -> {
              watchdog.stop();
              if (result.isDone() && !engine.isSealed()) {
                serve(handler);
              } else {
                close();
              }
            });
    request.payload.set(body, 0, body.byteSize(), null);
    watchPeer();
    message.attach(request);
  }

  @Override
  public Endpoint endpoint() {
    return connection;
  }

  @Override
  public MemorySegment body() {
    return body;
  }

  @Override
  public long reply(MemorySegment memory, Completion completion) {
    engine.checkOpen(completion);
    checkUnanswered();
    Block block = engine.memory.check(memory, 0, memory.byteSize(), false);
    long id = answer(Wire.REPLY_DONE, memory, block, completion);
    connection.push();
    return id;
  }

  @Override
  public void fail(String message) {
    engine.checkOpen();
    checkUnanswered();
    answerWithText(Wire.REPLY_ERROR, message);
  }

  void answerWithText(int code, String text) {
    answer(
        code,
        MemorySegment.ofArray(Wire.encode(text, PendingCall.LONGEST_ERROR_BYTES)),
        null,
        Completion.IGNORE);
  }

  void onReplyBegun() {
    replyBegun = true;
  }

  /** Gives up its place and its share of memory. May be repeated. */
  void close() {
    watchdog.stop();
    if (link.isLinked()) {
      link.unlink();
      engine.calls.onClosed(connection, body.byteSize());
    }
  }

  private void watchPeer() {
    if (body.byteSize() > 0) {
      sequenceSeen = connection.arrivals.nextSequence();
      watchdog.start(engine.settings.peerTimeout().toNanos());
    }
  }

  /**
   * A frozen process answers probes, but must not keep the memory that other peers' calls wait for.
   */
  private void checkOnPeer() {
    if (sequenceSeen == connection.arrivals.nextSequence() && engine.calls.isShortOfMemory()) {
      connection.lifecycle.fail(
          Status.PEER_FAILED,
          "it stood still in mid-call for "
              + engine.settings.peerTimeout()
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
    Request request = engine.requests.start(Request.Kind.SEND, completion);
    request.payload.set(memory, 0, memory.byteSize(), block);
    request.connection = connection;
    request.channel = Wire.REPLY;
    request.code = code;
    request.tag = callerId;
    request.length = memory.byteSize();
    request.subject = this;
    request.onEnd = this::onAnswerEnded;
    if (canAnswer()) {
      connection.outbox.add(request);
      watchPeer();
    } else {
      engine.requests.end(
          request, connection.lifecycle.refusal(), Effect.NONE, connection.lifecycle.detail());
    }
    return request.id();
  }

  private void onAnswerEnded(Request reply) {
    if (!replyBegun && canAnswer()) {
      // The caller has heard nothing, and must not be left waiting.
      answerWithText(Wire.REPLY_ERROR, "the reply was not sent: " + reply.status);
    } else {
      close();
    }
  }

  private boolean canAnswer() {
    return connection.lifecycle.isOpen();
  }

  private void checkUnanswered() {
    if (answered) {
      throw new IllegalStateException("this call has been answered; reply or fail once");
    }
  }
}
