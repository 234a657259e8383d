package dev.twinwire.core.engine;

import dev.twinwire.CallHandler;
import dev.twinwire.core.util.Chain;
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
final class Calls {
  private final Engine engine;
  private final Map<Integer, CallHandler> handlers = new HashMap<>();
  private final Chain<Connection> waitingForMemory = new Chain<>();
  private long openBytes;

  Calls(Engine engine) {
    this.engine = engine;
  }

  void handle(int id, @Nullable CallHandler handler) {
    if (handler == null) {
      handlers.remove(id);
    } else {
      handlers.put(id, handler);
    }
  }

  void onCall(Inbound message) {
    Connection connection = message.connection();
    connection.waitingCalls.add(message.link);
    admit(connection);
  }

  /** Admits as many waiting calls as there is room for: a connection's, then those of the queue. */
  void admit(Connection connection) {
    admitFrom(connection);
    Connection next = waitingForMemory.first();
    while (next != null && admitFrom(next)) {
      next = waitingForMemory.first();
    }
  }

  boolean isShortOfMemory() {
    return !waitingForMemory.isEmpty();
  }

  /** Gives an answered call's place and memory to those that wait. */
  void onClosed(Connection connection, long bodyBytes) {
    openBytes -= bodyBytes;
    admitLater(connection);
  }

  void onConnectionLost(Connection connection) {
    connection.callLink.unlink();
    connection.waitingCalls.toList().forEach(Inbound::drop);
    connection.openCalls.toList().forEach(ServedCall::close);
    admitLater(connection);
  }

  /** For callers that may be in the middle of ending a request. */
  private void admitLater(Connection connection) {
    if (!connection.waitingCalls.isEmpty() || isShortOfMemory()) {
      engine.requests.notice(() -> admit(connection));
    }
  }

  /** Admits a connection's calls in order, and returns false if one has to wait for memory. */
  private boolean admitFrom(Connection connection) {
    for (Inbound message = connection.waitingCalls.first();
        message != null
            && !connection.lifecycle.isEnding()
            && connection.openCalls.size() < engine.settings.maxOpenCalls();
        message = connection.waitingCalls.first()) {
      if (!admit(connection, message)) {
        return false;
      }
      connection.callLink.unlink();
    }
    connection.callLink.unlink();
    return true;
  }

  private boolean admit(Connection connection, Inbound message) {
    CallHandler handler = handlers.get(message.code);
    long most = engine.settings.maxCallBytes();
    String refusal;
    if (connection.closing.isAskedFor()) {
      refusal = "the peer is closing the connection";
    } else if (handler == null) {
      refusal = "the peer has no handler " + message.code;
    } else if (message.length > most) {
      refusal =
          "a body of "
              + message.length
              + " bytes is over the peer's Settings.maxCallBytes of "
              + most;
    } else if (message.length > most - openBytes
        || (message.length > 0
            && isShortOfMemory()
            && !connection.equals(waitingForMemory.first()))) {
      if (!connection.callLink.isLinked()) {
        waitingForMemory.add(connection.callLink);
      }
      return false;
    } else {
      MemorySegment body = PendingCall.allocateBody(message.length);
      if (body != null) {
        openBytes += message.length;
        new ServedCall(engine, connection, message.tag, body).receive(message, handler);
        return true;
      }
      refusal = "the peer has no memory for a body of " + message.length + " bytes";
    }
    new ServedCall(engine, connection, message.tag, Outcome.EMPTY)
        .answerWithText(Wire.REPLY_REFUSED, refusal);
    message.discard();
    return true;
  }
}
