package dev.twinwire.core.engine;

import dev.twinwire.Completion;
import dev.twinwire.Effect;
import dev.twinwire.Endpoint;
import dev.twinwire.Incoming;
import dev.twinwire.Status;
import dev.twinwire.core.inspect.Probe;
import dev.twinwire.core.wire.Greeting;
import dev.twinwire.core.wire.MalformedException;
import dev.twinwire.core.wire.Protocol;
import dev.twinwire.core.wire.Wire;
import java.lang.foreign.MemorySegment;
import java.net.InetSocketAddress;
import java.util.Arrays;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Sets a connection up. The greetings travel as private data. Then the connecting side sends its
 * token, which private data is too small for, and the other answers with its handler's decision.
 * That side speaks only when spoken to, so it needs no established event.
 */
final class Handshake {
  private enum State {
    CONNECTING,
    SENDING_HELLO,
    AWAITING_WELCOME,
    AWAITING_HELLO,
    DECIDING,
    SENDING_WELCOME,
    DONE,
    REFUSED
  }

  private final Engine engine;
  private final Connection connection;
  private State state = State.CONNECTING;
  private @Nullable Greeting peer;
  private @Nullable ListeningPort listener;
  private byte[] token = new byte[0];
  private int tokenSent;
  private long connectRequest;
  private boolean sawEstablished;

  Handshake(Engine engine, Connection connection) {
    this.engine = engine;
    this.connection = connection;
  }

  void connect(byte[] ownToken, Completion completion) {
    token = ownToken.clone();
    Request request = engine.requests.start(Request.Kind.CONNECT, completion);
    request.connection = connection;
    connectRequest = request.id();
  }

  /** Takes a connection that the device has accepted. */
  void accepted(Greeting greeting, ListeningPort port) {
    listener = port;
    state = State.AWAITING_HELLO;
    meet(greeting);
  }

  long connectRequest() {
    return connectRequest;
  }

  Greeting peer() {
    return Objects.requireNonNull(peer);
  }

  boolean isDone() {
    return state == State.DONE;
  }

  void onEstablished(byte[] privateData) {
    sawEstablished = true;
    if (state != State.CONNECTING || !connection.lifecycle.isConnecting()) {
      return;
    }
    try {
      meet(Greeting.parse(privateData));
      state = State.SENDING_HELLO;
    } catch (MalformedException e) {
      connection.lifecycle.fail(
          Status.REFUSED, "cannot talk to " + connection.describePeer() + ": " + e.getMessage());
    }
  }

  void onPacket() {
    Protocol.require(peer != null, "it spoke before it was connected");
  }

  void onHello(boolean last, MemorySegment piece) {
    Protocol.require(
        state == State.AWAITING_HELLO
            && token.length + piece.byteSize() <= Wire.LONGEST_TOKEN_BYTES,
        "its hello is out of place or too long");
    if (!sawEstablished) {
      engine.counters.hit(Probe.DATA_BEFORE_ESTABLISHED);
    }
    int had = token.length;
    token = Arrays.copyOf(token, had + (int) piece.byteSize());
    MemorySegment.copy(piece, 0, MemorySegment.ofArray(token), had, piece.byteSize());
    if (last) {
      state = State.DECIDING;
      engine.requests.notice(this::decide);
    }
  }

  void onWelcome() {
    Protocol.require(state == State.AWAITING_WELCOME, "its welcome is out of place");
    state = State.DONE;
    connection.lifecycle.onWelcomed();
    Request request = engine.requests.pending(connectRequest);
    if (request != null) {
      engine.requests.succeed(request);
    }
  }

  void onRefuse(String reason) {
    Protocol.require(state == State.AWAITING_WELCOME, "its refusal is out of place");
    state = State.REFUSED;
    connection.lifecycle.onLastWord(Status.REFUSED, reason);
  }

  /** Writes what it has to say, and returns whether other frames may follow. */
  boolean write(Packets packets) {
    while (state == State.SENDING_HELLO
        && packets.reserve(Wire.HELLO_FRAME_BYTES + token.length - tokenSent, true)) {
      int count =
          Math.min(token.length - tokenSent, packets.writer.room() - Wire.HELLO_FRAME_BYTES);
      packets.writer.hello(token, tokenSent, count);
      tokenSent += count;
      if (tokenSent == token.length) {
        state = State.AWAITING_WELCOME;
        token = new byte[0];
      }
    }
    if (state == State.SENDING_WELCOME && packets.reserve(Wire.FRAME_HEADER_BYTES, true)) {
      packets.writer.welcome();
      state = State.DONE;
    }
    return state == State.DONE;
  }

  /** Ends the connect request, if the connection has ended first. */
  void fail(Status status, String detail) {
    Request request = engine.requests.pending(connectRequest);
    if (request != null) {
      engine.requests.end(request, status, Effect.NONE, detail);
    }
  }

  private void meet(Greeting greeting) {
    peer = greeting;
    connection.flow.open(greeting);
    connection.packets.start(greeting);
    connection.arrivals.start(greeting);
    connection.lifecycle.onLinked();
  }

  private void decide() {
    ListeningPort port = Objects.requireNonNull(listener);
    Visitor visitor = new Visitor(token);
    token = new byte[0];
    listener = null;
    try {
      if (connection.lifecycle.transmits() && port.isOpen()) {
        port.handler().onConnect(visitor);
      }
    } finally {
      if (state == State.DECIDING) {
        visitor.reject(
            port.isOpen()
                ? "the peer did not accept the connection"
                : "the peer has stopped listening");
      }
    }
  }

  private final class Visitor implements Incoming {
    private final byte[] presented;

    Visitor(byte[] presented) {
      this.presented = presented;
    }

    @Override
    public InetSocketAddress remoteAddress() {
      return connection.remoteAddress();
    }

    @Override
    public byte[] token() {
      return presented.clone();
    }

    @Override
    public Endpoint accept() {
      checkUndecided();
      state = State.SENDING_WELCOME;
      connection.lifecycle.onWelcomed();
      return connection;
    }

    @Override
    public void reject(String reason) {
      checkUndecided();
      byte[] text = Wire.encode(reason, Wire.LONGEST_REFUSAL_BYTES);
      state = State.REFUSED;
      connection.closing.refuse(text);
    }

    private void checkUndecided() {
      engine.checkThread();
      if (state != State.DECIDING) {
        throw new IllegalStateException(
            "this connection has been answered; accept or reject once, inside the handler");
      }
    }
  }
}
