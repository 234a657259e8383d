package dev.twinwire.core.lifecycle;

import dev.twinwire.Completion;
import dev.twinwire.Effect;
import dev.twinwire.Endpoint;
import dev.twinwire.Incoming;
import dev.twinwire.Status;
import dev.twinwire.core.connection.Connection;
import dev.twinwire.core.inspect.Probe;
import dev.twinwire.core.operation.Door;
import dev.twinwire.core.operation.Request;
import dev.twinwire.core.operation.Requests;
import dev.twinwire.core.operation.Wait;
import dev.twinwire.core.stats.Counters;
import dev.twinwire.core.transmit.Outbox;
import dev.twinwire.core.transmit.Packets;
import dev.twinwire.core.wire.Greeting;
import dev.twinwire.core.wire.MalformedException;
import dev.twinwire.core.wire.Protocol;
import dev.twinwire.core.wire.Wire;
import java.lang.foreign.MemorySegment;
import java.net.InetSocketAddress;
import java.util.Arrays;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Sets a connection up. The greetings travel as private data. Then the connecting side sends its
 * token, which private data is too small for, and the other answers with its handler's decision.
 * That side speaks only when spoken to, so it needs no established event.
 */
public final class Handshake {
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

  private final Connection connection;
  private final Packets packets;
  private final Lifecycle lifecycle;
  private final Closing closing;
  private final Requests requests;
  private final Counters counters;
  private final int extensions;
  private State state = State.CONNECTING;

  private @Nullable Gate listener;
  private byte[] token = new byte[0];
  private int tokenSent;
  private long connectRequest;
  private boolean sawEstablished;

  public Handshake(
      Outbox outbox,
      Lifecycle lifecycle,
      Closing closing,
      Requests requests,
      Counters counters,
      int extensions) {
    this.extensions = extensions;
    connection = outbox.connection;
    packets = outbox.packets;
    this.lifecycle = lifecycle;
    this.closing = closing;
    this.requests = requests;
    this.counters = counters;
  }

  public void connect(byte[] ownToken, Completion completion) {
    token = ownToken.clone();
    Consumer<Status> onCancel = cause -> closing.force(cause, "the connect was given up");
    Wait wait = new Wait(requests, connection, "connect", "the connection or the peer", onCancel);
    connectRequest = requests.start(wait, completion).id();
  }

  /** Takes a connection that the device has accepted. */
  public void accepted(Greeting greeting, Gate port) {
    listener = port;
    state = State.AWAITING_HELLO;
    meet(greeting);
  }

  public long connectRequest() {
    return connectRequest;
  }

  public void onEstablished(byte[] privateData) {
    sawEstablished = true;
    if (state != State.CONNECTING || connection.stage() != Connection.Stage.CONNECTING) {
      return;
    }
    try {
      meet(Greeting.parse(privateData));
      state = State.SENDING_HELLO;
    } catch (MalformedException e) {
      lifecycle.fail(
          Status.REFUSED, "cannot talk to " + connection.describePeer() + ": " + e.getMessage());
    }
  }

  public void onHello(boolean last, MemorySegment piece) {
    Protocol.require(
        state == State.AWAITING_HELLO
            && token.length + piece.byteSize() <= Wire.LONGEST_TOKEN_BYTES,
        "its hello is out of place or too long");
    if (!sawEstablished) {
      counters.hit(Probe.DATA_BEFORE_ESTABLISHED);
    }
    int had = token.length;
    token = Arrays.copyOf(token, had + (int) piece.byteSize());
    MemorySegment.copy(piece, 0, MemorySegment.ofArray(token), had, piece.byteSize());
    if (last) {
      state = State.DECIDING;
      requests.noticeUrgently(this::decide);
    }
  }

  public void onWelcome() {
    Protocol.require(state == State.AWAITING_WELCOME, "its welcome is out of place");
    finish();
    lifecycle.onWelcomed();
    Request request = requests.pending(connectRequest);
    if (request != null) {
      request.succeed();
    }
  }

  public void onRefuse(String reason) {
    Protocol.require(state == State.AWAITING_WELCOME, "its refusal is out of place");
    state = State.REFUSED;
    lifecycle.onLastWord(Status.REFUSED, reason);
  }

  /** Writes what it has to say, and returns whether other frames may follow. */
  public boolean write() {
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
      finish();
    }
    return state == State.DONE;
  }

  /** Ends the connect request, if the connection has ended first. */
  public void fail(Status status, String detail) {
    Request request = requests.pending(connectRequest);
    if (request != null) {
      request.end(status, Effect.NONE, detail);
    }
  }

  private void finish() {
    state = State.DONE;
    connection.finishHandshake();
  }

  private void meet(Greeting greeting) {
    connection.meet(greeting.limitedTo(extensions));
    packets.start(greeting);
    lifecycle.onLinked();
  }

  private void decide() {
    Gate port = Objects.requireNonNull(listener);
    if (port.isPaused()) {
      port.defer(this::decide);
      return;
    }
    Visitor visitor = new Visitor(port.door, token);
    token = new byte[0];
    listener = null;
    try {
      if (connection.transmits() && port.isOpen()) {
        port.handler.onConnect(visitor);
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
    private final Door door;
    private final byte[] presented;

    Visitor(Door door, byte[] presented) {
      this.door = door;
      this.presented = presented;
    }

    @Override
    public InetSocketAddress remoteAddress() {
      return connection.endpoint.remoteAddress();
    }

    @Override
    public byte[] token() {
      return presented.clone();
    }

    @Override
    public Endpoint accept() {
      checkUndecided();
      state = State.SENDING_WELCOME;
      lifecycle.onWelcomed();
      return connection.endpoint;
    }

    @Override
    public void reject(String reason) {
      checkUndecided();
      byte[] text = Wire.encode(reason, Wire.LONGEST_REFUSAL_BYTES);
      state = State.REFUSED;
      closing.refuse(text);
    }

    private void checkUndecided() {
      door.checkThread();
      if (state != State.DECIDING) {
        throw new IllegalStateException(
            "this connection has been answered; accept or reject once, inside the handler");
      }
    }
  }
}
