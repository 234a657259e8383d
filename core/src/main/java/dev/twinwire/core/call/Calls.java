package dev.twinwire.core.call;

import dev.twinwire.CallHandler;
import dev.twinwire.Settings;
import dev.twinwire.core.memory.Memory;
import dev.twinwire.core.memory.Payload;
import dev.twinwire.core.message.Inbound;
import dev.twinwire.core.message.Sender;
import dev.twinwire.core.operation.Door;
import dev.twinwire.core.operation.Requests;
import dev.twinwire.core.util.Chain;
import dev.twinwire.core.util.Timers;
import dev.twinwire.core.wire.Wire;
import java.lang.foreign.MemorySegment;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Admits peers' calls to their handlers. A call waits like an unexpected message, holding its
 * sender's credits, until its endpoint has a free place and the worker has memory for its body.
 * Connections get that memory in the order in which they began to wait, so no large call starves.
 */
public final class Calls {
  final Door door;
  final Sender sender;
  final Memory memory;
  final Timers timers;
  final Settings settings;

  private final Requests requests;
  private final Map<Integer, CallHandler> handlers = new HashMap<>();
  private final Chain<Callee> waitingForMemory = new Chain<>();
  private long openBytes;

  public Calls(
      Requests requests,
      Door door,
      Sender sender,
      Memory memory,
      Timers timers,
      Settings settings) {
    this.requests = requests;
    this.door = door;
    this.sender = sender;
    this.memory = memory;
    this.timers = timers;
    this.settings = settings;
  }

  public void handle(int id, @Nullable CallHandler handler) {
    if (handler == null) {
      handlers.remove(id);
    } else {
      handlers.put(id, handler);
    }
  }

  public void onCall(Callee callee, Inbound message) {
    message.waitIn(callee.waiting);
    admit(callee);
  }

  /** Admits as many waiting calls as there is room for: a connection's, then those of the queue. */
  public void admit(Callee callee) {
    admitFrom(callee);
    Callee next = waitingForMemory.first();
    while (next != null && admitFrom(next)) {
      next = waitingForMemory.first();
    }
  }

  boolean isShortOfMemory() {
    return !waitingForMemory.isEmpty();
  }

  /** Gives an answered call's place and memory to those that wait. */
  void onClosed(Callee callee, long bodyBytes) {
    openBytes -= bodyBytes;
    admitLater(callee);
  }

  public void onConnectionLost(Callee callee) {
    callee.link.unlink();
    callee.waiting.toList().forEach(Inbound::drop);
    callee.open.toList().forEach(ServedCall::close);
    admitLater(callee);
  }

  /** For callers that may be in the middle of ending a request. */
  private void admitLater(Callee callee) {
    if (!callee.waiting.isEmpty() || isShortOfMemory()) {
      requests.notice(() -> admit(callee));
    }
  }

  /** Admits a connection's calls in order, and returns false if one has to wait for memory. */
  private boolean admitFrom(Callee callee) {
    for (Inbound message = callee.waiting.first();
        message != null
            && !callee.outbox.connection.isEnding()
            && callee.open.size() < settings.maxOpenCalls();
        message = callee.waiting.first()) {
      if (!admit(callee, message)) {
        return false;
      }
      callee.link.unlink();
    }
    callee.link.unlink();
    return true;
  }

  private boolean admit(Callee callee, Inbound message) {
    CallHandler handler = handlers.get(message.code());
    long length = message.length();
    long most = settings.maxCallBytes();
    String refusal;
    if (callee.outbox.connection.isCloseAskedFor()) {
      refusal = "the peer is closing the connection";
    } else if (handler == null) {
      refusal = "the peer has no handler " + message.code();
    } else if (length > most) {
      refusal =
          "a body of " + length + " bytes is over the peer's Settings.maxCallBytes of " + most;
    } else if (length > most - openBytes
        || (length > 0 && isShortOfMemory() && !callee.equals(waitingForMemory.first()))) {
      if (!callee.link.isLinked()) {
        waitingForMemory.add(callee.link);
      }
      return false;
    } else {
      MemorySegment body = PendingCall.allocateBody(length);
      if (body != null) {
        openBytes += length;
        new ServedCall(this, callee, message.tag(), body).receive(message, handler);
        return true;
      }
      refusal = "the peer has no memory for a body of " + length + " bytes";
    }
    new ServedCall(this, callee, message.tag(), Payload.EMPTY)
        .answerWithText(Wire.REPLY_REFUSED, refusal);
    message.discard();
    return true;
  }
}
