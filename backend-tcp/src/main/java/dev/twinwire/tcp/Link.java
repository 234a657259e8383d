package dev.twinwire.tcp;

import dev.twinwire.tcp.pipe.DirectPipe;
import dev.twinwire.tcp.pipe.LoosePipe;
import dev.twinwire.tcp.pipe.Pipe;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.ProtocolException;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * One socket, from its opening to its close. It outlives its owner: closing a socket that has
 * unread input resets the connection and loses what is still unsent, so after {@link #hangUp} it
 * ends its own stream and drops input until the peer has done the same.
 */
final class Link extends Source {
  /** Payloads from this size on are read straight from the socket into registered memory. */
  static final int DIRECT_BYTES = 16 * 1024;

  static final long LINGER_NANOS = 5_000_000_000L;

  private static final int READS_PER_TURN = 16;

  /** The pieces of a direct pipe are smaller than a socket's, and cost less. */
  private static final int PIECES_PER_TURN = 128;

  /** Behind a large payload there is likely another, of which little should be copied. */
  private static final int GLANCE_BYTES = 1024;

  /** The protocol above a link. */
  interface Owner extends FrameParser.Sink {
    /** The socket is connected, or takes bytes again. */
    default void writable() {}

    /** Bytes have arrived and were parsed. */
    default void heard(boolean midFrame) {}

    /** Returns the list that the current payload goes to, if it has one. */
    default @Nullable Scatter destination() {
      return null;
    }

    /** The destination's memory cannot be used any more. */
    default void destinationLost() {}

    /** Returns whether more input would probably find no receive. */
    default boolean isShortOfReceives() {
      return false;
    }

    /** Sends the acknowledgement that it owes, if nothing has carried it meanwhile. */
    default void acknowledge() {}

    /** Looks at its deadlines, and returns whether it still has one. */
    boolean tick(long nowNanos);

    /** The peer broke the protocol. The owner must hang up or abort. */
    void violated(WireException violation);

    /** The socket is closed: by the peer if there is no failure. */
    void ended(@Nullable IOException failure);
  }

  private enum State {
    CONNECTING,
    OPEN,
    LINGERING,
    CLOSED
  }

  /** The reactor's notes. */
  boolean owing;

  int streak;
  long lastInputNanos;

  private final Reactor reactor;
  private final Pipe pipe;
  private final @Nullable DirectPipe direct;
  private final FrameParser parser;
  private final Output output;
  private Owner owner;
  private State state;
  private boolean hot;
  private int interest;
  private int readLimit = Buffers.LARGE_BYTES;
  private long lingerUntilNanos;

  /** A read that left room in its buffer has emptied the socket, and needs no second. */
  private boolean readFilledBuffer;

  /** Takes over a pipe that is connected or connecting, and closes it if that fails. */
  Link(Reactor reactor, Pipe pipe, Owner owner) throws IOException {
    this.reactor = reactor;
    this.pipe = pipe;
    this.direct = pipe instanceof DirectPipe each ? each : null;
    this.owner = owner;
    this.parser = new FrameParser(owner);
    this.output = new Output(pipe, reactor.buffers());
    this.state = pipe.isConnected() ? State.OPEN : State.CONNECTING;
    try {
      pipe.register(this);
    } catch (IOException e) {
      pipe.close();
      throw e;
    }
    updateInterest();
  }

  void handOver(Owner next) {
    owner = next;
    parser.redirect(next);
  }

  /** Gives its pipe away, between two frames. */
  LoosePipe detach() throws IOException {
    if (state != State.OPEN || parser.isMidFrame()) {
      throw new IOException("the peer has left, or spoke out of turn");
    }
    LoosePipe loose = pipe.detach();
    state = State.CLOSED;
    parser.stop();
    output.release();
    return loose;
  }

  Output output() {
    return output;
  }

  FrameParser parser() {
    return parser;
  }

  InetSocketAddress localAddress() {
    return pipe.localAddress();
  }

  boolean isOpen() {
    return state == State.OPEN;
  }

  boolean isDirect() {
    return direct != null;
  }

  /** Sends a handshake, as soon as the socket is connected. */
  void greet(byte[] bytes) {
    output.conclude(0, bytes);
    if (state == State.CONNECTING) {
      finishConnect();
    } else {
      resumeOutput();
    }
  }

  @Override
  boolean serve() {
    if (state == State.CONNECTING) {
      finishConnect();
      return true;
    }
    if (state != State.CLOSED && output.isBlocked()) {
      resumeOutput();
    }
    try {
      return read();
    } catch (WireException e) {
      parser.stop();
      owner.violated(e);
    } catch (ProtocolException e) {
      // The pipe itself is broken, so there is nothing to linger for.
      if (state == State.OPEN) {
        owner.violated(new WireException(String.valueOf(e.getMessage())));
      }
      abort();
    } catch (IOException e) {
      end(e);
    }
    return true;
  }

  private void finishConnect() {
    try {
      if (pipe.finishConnect()) {
        state = State.OPEN;
        resumeOutput();
      }
    } catch (IOException e) {
      end(e);
    }
  }

  /** Writes what the output holds, and then lets the owner go on. */
  void resumeOutput() {
    if (output.resume()) {
      if (state == State.OPEN) {
        owner.writable();
      } else {
        output.shutDown();
      }
    }
    updateInterest();
  }

  private boolean read() throws IOException, WireException {
    int turns = direct == null ? READS_PER_TURN : PIECES_PER_TURN;
    for (int turn = 0; turn < turns && state != State.CLOSED; turn++) {
      int count = direct == null ? readOnce() : parseInPlace(direct);
      if (count < 0) {
        end(null);
      } else if (count > 0 && state == State.OPEN) {
        reactor.sawInput(this, Math.max(count, parser.payloadLeft()) >= DIRECT_BYTES);
        owner.heard(parser.isMidFrame());
        if (owner.isShortOfReceives()) {
          return false;
        }
      }
      if (count <= 0 || !readFilledBuffer) {
        break;
      }
    }
    return true;
  }

  private int parseInPlace(DirectPipe from) throws IOException, WireException {
    int count = from.peek();
    if (count > 0) {
      readFilledBuffer = true;
      parser.feedPiece(from.memory(), from.peekedAt(), count);
      from.consume();
    }
    return count;
  }

  private int readOnce() throws IOException, WireException {
    Scatter destination = parser.payloadLeft() >= DIRECT_BYTES ? owner.destination() : null;
    if (destination != null) {
      ByteBuffer view = destination.view(parser.payloadLeft());
      if (view != null) {
        return readDirect(view, destination);
      }
    }
    return readAndParse(reactor.buffers().input().buffer().clear().limit(readLimit));
  }

  private int readDirect(ByteBuffer view, Scatter destination) throws IOException {
    int count;
    try {
      count = pipe.read(view);
    } catch (IllegalStateException e) {
      // Another thread closed the arena just now. The payload will be read and dropped.
      owner.destinationLost();
      return 0;
    }
    if (count > 0) {
      readFilledBuffer = !view.hasRemaining();
      readLimit = GLANCE_BYTES;
      destination.advance(count);
      parser.delivered(count);
    }
    return count;
  }

  private int readAndParse(ByteBuffer buffer) throws IOException, WireException {
    int count = pipe.read(buffer);
    if (count > 0) {
      readFilledBuffer = !buffer.hasRemaining();
      parser.feed(reactor.buffers().input().memory(), count);
      if (readFilledBuffer) {
        readLimit = Buffers.LARGE_BYTES;
      }
    }
    return count;
  }

  /** Takes the socket out of the selector while every pass reads it anyway, or puts it back. */
  void setHot(boolean hot) {
    this.hot = hot;
    updateInterest();
  }

  /** Must follow any write from outside this class. */
  void updateInterest() {
    int wanted = Pipe.INPUT | (output.isBlocked() ? Pipe.OUTPUT : 0);
    if (state == State.CONNECTING) {
      wanted = Pipe.CONNECTION;
    } else if (hot) {
      wanted = 0;
    }
    if (wanted != interest && state != State.CLOSED) {
      interest = wanted;
      pipe.want(wanted);
    }
  }

  void acknowledge() {
    if (state == State.OPEN) {
      owner.acknowledge();
    }
  }

  @Override
  boolean tick(long nowNanos) {
    if (state == State.LINGERING && nowNanos >= lingerUntilNanos) {
      abort();
    }
    return switch (state) {
      case CONNECTING, OPEN -> owner.tick(nowNanos) || state == State.LINGERING;
      case LINGERING -> true;
      case CLOSED -> false;
    };
  }

  /** Sends what the output holds and ends the stream. The owner hears nothing more. */
  void hangUp() {
    if (state == State.CONNECTING) {
      abort();
    } else if (state == State.OPEN) {
      state = State.LINGERING;
      parser.stop();
      lingerUntilNanos = reactor.nowNanos() + LINGER_NANOS;
      reactor.watch(this);
      resumeOutput();
    }
  }

  private void end(@Nullable IOException failure) {
    boolean owned = state == State.CONNECTING || state == State.OPEN;
    abort();
    if (owned) {
      owner.ended(failure);
    }
  }

  @Override
  void abort() {
    if (state != State.CLOSED) {
      if (state == State.CONNECTING) {
        // It may have reached itself, on the port that a server is about to ask for.
        pipe.reset();
        reactor.releaseClosed();
      } else if (pipe.isConnected()) {
        // The descriptor of a registered socket stays open until the next selection.
        output.shutDown();
      }
      state = State.CLOSED;
      parser.stop();
      output.release();
      pipe.close();
    }
  }
}
