package dev.twinwire.scenarios.pipe;

import dev.twinwire.tcp.pipe.LoosePipe;
import dev.twinwire.tcp.pipe.Pipe;
import java.io.IOException;
import java.net.ConnectException;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.NotYetConnectedException;
import java.util.SplittableRandom;
import org.jspecify.annotations.Nullable;

/** One end of a connection, which behaves as a non-blocking socket does on Linux. */
final class MemoryPipe extends Descriptor implements Pipe, LoosePipe {
  private enum State {
    DIALING,
    /** The peer has answered, and {@link #finishConnect} has yet to be called. */
    ANSWERED,
    REFUSED,
    CONNECTED
  }

  private static final int MOST_FAILED_WRITES = 1000;

  private final PipeNetwork network;
  private final InetSocketAddress remote;
  private int localPort;
  private State state;
  private @Nullable ByteStream in;
  private @Nullable ByteStream out;
  private int failedWrites;
  private boolean outputShut;
  private boolean resetSent;
  private boolean resetArrived;

  private MemoryPipe(MemorySwitchboard board, InetSocketAddress remote, State state) {
    super(board);
    this.network = board.station().network();
    this.remote = remote;
    this.state = state;
  }

  static MemoryPipe dial(MemorySwitchboard board, InetSocketAddress remote) throws IOException {
    MemoryPipe pipe = new MemoryPipe(board, remote, State.DIALING);
    pipe.dial();
    return pipe;
  }

  private void dial() throws IOException {
    Station target = network.stationAt(remote.getAddress());
    if (target == null) {
      return;
    }
    if (network.isClear(station(), target) && network.random().nextInt(4) == 0) {
      // Between near neighbours a connect can end within its call.
      state = knock(target);
      finishConnect();
      return;
    }
    network.send(
        station(),
        target,
        () -> {
          if (isOpen()) {
            State answer = knock(target);
            network.send(
                target,
                station(),
                () -> {
                  state = answer;
                  changed();
                });
          }
        });
  }

  private State knock(Station target) {
    MemoryListener listener = target.listenerAt(remote.getPort());
    if (listener == null || target.refusesNext()) {
      return State.REFUSED;
    }
    if (listener.isFull()) {
      return State.DIALING;
    }
    InetSocketAddress local = new InetSocketAddress(station().address(), station().freePort());
    MemoryPipe peer = new MemoryPipe(listener.board(), local, State.CONNECTED);
    localPort = local.getPort();
    peer.localPort = remote.getPort();
    out = new ByteStream(network, this, peer);
    in = new ByteStream(network, peer, this);
    peer.in = out;
    peer.out = in;
    if (station().breaksNext() || target.breaksNext()) {
      peer.breakSoon();
    }
    listener.add(peer);
    return State.ANSWERED;
  }

  @Override
  public InetSocketAddress localAddress() {
    return new InetSocketAddress(station().address(), localPort);
  }

  @Override
  int readiness() {
    if (state != State.CONNECTED) {
      return state == State.DIALING ? 0 : CONNECTION;
    }
    return (in().isReadable() || isResetDue() ? INPUT : 0)
        | (out().isWritable() || resetArrived ? OUTPUT : 0);
  }

  /** What arrived before a reset can still be read. */
  private boolean isResetDue() {
    return resetArrived && !in().hasUnread();
  }

  @Override
  public boolean isConnected() {
    return isOpen() && state == State.CONNECTED;
  }

  @Override
  public boolean finishConnect() throws IOException {
    enter();
    if (state == State.REFUSED) {
      close();
      throw new ConnectException("Connection refused");
    }
    if (state == State.ANSWERED) {
      state = State.CONNECTED;
    }
    return state == State.CONNECTED;
  }

  @Override
  public InetSocketAddress remoteAddress() {
    return remote;
  }

  @Override
  public int read(ByteBuffer into) throws IOException {
    enter();
    if (in().isAtEnd()) {
      return -1;
    }
    if (isResetDue()) {
      throw new IOException("Connection reset");
    }
    station().observer.accept(into);
    return moved(in().read(into));
  }

  @Override
  public int write(ByteBuffer from) throws IOException {
    enter();
    if (resetArrived || outputShut) {
      if (++failedWrites > MOST_FAILED_WRITES) {
        throw new AssertionError("a TCP device keeps writing to a socket that has failed");
      }
      throw new IOException("Broken pipe");
    }
    station().observer.accept(from);
    int count = out().write(from);
    station().writeCut = from.hasRemaining();
    return moved(count);
  }

  private int moved(int count) {
    if (count > 0) {
      network.digest(count);
      board().progressed();
    }
    return count;
  }

  @Override
  public void shutdownOutput() throws IOException {
    enter();
    if (resetArrived) {
      throw new IOException("Transport endpoint is not connected");
    }
    outputShut = true;
    out().end();
  }

  @Override
  public LoosePipe detach() {
    leave();
    return this;
  }

  @Override
  public void dismiss(byte[] lastWords) {
    ByteBuffer left = ByteBuffer.wrap(lastWords);
    // A socket that has sent nothing takes a few bytes whole.
    for (int tries = 0; tries < lastWords.length && left.hasRemaining() && !resetArrived; tries++) {
      out().write(left);
    }
    close();
  }

  @Override
  public void reset() {
    if (isOpen()) {
      vanish();
      sendReset();
    }
  }

  @Override
  public void close() {
    if (isConnected() && !in().hasUnread()) {
      vanish();
      out().end();
    } else {
      reset();
    }
  }

  @Override
  void die(boolean silently) {
    if (out != null) {
      out.tear();
    }
    if (silently) {
      vanish();
    } else if (network.random().nextBoolean()) {
      close();
    } else {
      reset();
    }
  }

  /** Has one of its streams break within the next 64 KiB, and often much sooner. */
  void breakSoon() {
    SplittableRandom random = network.random();
    (random.nextBoolean() ? in() : out()).breakAfter(random.nextInt(1 << random.nextInt(4, 17)));
  }

  void dataArrived() {
    if (isOpen()) {
      changed();
    } else {
      sendReset();
    }
  }

  void resetArrived() {
    resetArrived = true;
    changed();
  }

  private void sendReset() {
    if (out != null && !resetSent) {
      resetSent = true;
      station().note("a socket sends a reset");
      out.reset();
    }
  }

  private void enter() throws ClosedChannelException {
    if (!isOpen()) {
      throw new ClosedChannelException();
    }
    station().attended();
  }

  private ByteStream in() {
    return connected(in);
  }

  private ByteStream out() {
    return connected(out);
  }

  private ByteStream connected(@Nullable ByteStream stream) {
    if (stream == null || state != State.CONNECTED) {
      throw new NotYetConnectedException();
    }
    return stream;
  }
}
