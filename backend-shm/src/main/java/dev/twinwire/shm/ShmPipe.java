package dev.twinwire.shm;

import dev.twinwire.tcp.pipe.DirectPipe;
import dev.twinwire.tcp.pipe.LoosePipe;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.net.BindException;
import java.net.InetSocketAddress;
import java.net.ProtocolException;
import java.nio.channels.ClosedChannelException;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** One end of a connection: two rings, and the socket beside them. */
final class ShmPipe extends Channel implements DirectPipe {
  private static final int MOST_PORTS_TRIED = 1000;

  private enum State {
    /** The listener has no place in its backlog yet. */
    DIALING,
    /** Accepted, and waiting for the client's memory. */
    MEETING,
    OPEN,
    /** The socket has ended, so the input ends with what the ring holds. */
    DRAINING,
    BROKEN,
    CLOSED
  }

  /** The notes of {@link WarmPipes}. */
  WarmPipes.Mode mode = WarmPipes.Mode.COLD;

  int warmIndex;
  boolean listed;
  boolean used;

  private final InetSocketAddress localAddress;
  private final InetSocketAddress remoteAddress;
  private final List<String> listeners;
  private State state;
  private int interest;
  private boolean awaitsAnswer;
  private @Nullable IOException failure;

  /** These are null before the meeting and after the close, so nothing reaches unmapped memory. */
  private @Nullable SharedMemory shared;

  private @Nullable RingReader reader;
  private @Nullable RingWriter writer;
  private @Nullable Doorbell doorbell;

  private ShmPipe(
      ShmSwitchboard switchboard,
      UnixSocket socket,
      InetSocketAddress localAddress,
      InetSocketAddress remoteAddress,
      List<String> listeners,
      State state) {
    super(switchboard, socket);
    this.localAddress = localAddress;
    this.remoteAddress = remoteAddress;
    this.listeners = listeners;
    this.state = state;
  }

  static ShmPipe dial(ShmSwitchboard switchboard, InetSocketAddress remote) throws IOException {
    List<String> listeners = Names.reaching(remote);
    for (int tries = 1; ; tries++) {
      InetSocketAddress local = Names.drawClient(switchboard.address(), remote.getAddress());
      try {
        UnixSocket socket = UnixSocket.named(switchboard.libc(), Names.ofClient(local));
        return new ShmPipe(switchboard, socket, local, remote, listeners, State.DIALING);
      } catch (BindException taken) {
        if (tries == MOST_PORTS_TRIED) {
          throw taken;
        }
      }
    }
  }

  static ShmPipe accepted(
      ShmSwitchboard switchboard,
      UnixSocket socket,
      InetSocketAddress local,
      InetSocketAddress remote) {
    return new ShmPipe(switchboard, socket, local, remote, List.of(), State.MEETING);
  }

  static ShmPipe adopted(ShmSwitchboard switchboard, LooseRings loose) {
    loose.moveTo(switchboard.libc());
    loose.doorbell().answerThrough(switchboard.meeting());
    ShmPipe pipe =
        new ShmPipe(
            switchboard,
            loose.socket(),
            loose.localAddress(),
            loose.remoteAddress(),
            List.of(),
            State.OPEN);
    pipe.shared = loose.shared();
    pipe.reader = loose.reader();
    pipe.writer = loose.writer();
    pipe.doorbell = loose.doorbell();
    return pipe;
  }

  @Override
  public LoosePipe detach() throws IOException {
    if (state != State.OPEN || Objects.requireNonNull(doorbell).hasAnswered()) {
      throw new IOException("the peer has left, or spoke out of turn");
    }
    LoosePipe loose =
        new LooseRings(
            socket,
            Objects.requireNonNull(shared),
            Objects.requireNonNull(reader),
            Objects.requireNonNull(writer),
            doorbell,
            localAddress,
            remoteAddress);
    switchboard.forget(this);
    letGo();
    return loose;
  }

  @Override
  public void register(Object owner) throws IOException {
    belongTo(owner);
    if (state == State.DIALING) {
      switchboard.dialing().add(this);
    } else {
      switchboard.epoll().add(this);
      onReadable();
    }
  }

  @Override
  public void want(int readiness) {
    interest = readiness;
    warm();
  }

  @Override
  public boolean isConnected() {
    return state != State.DIALING && state != State.CLOSED;
  }

  @Override
  public boolean finishConnect() throws IOException {
    if (state == State.DIALING) {
      SharedMemory offered = switchboard.meeting().offer(socket, listeners);
      if (offered == null) {
        return false;
      }
      switchboard.dialing().remove(this);
      awaitsAnswer = true;
      open(offered, Ring.TO_CLIENT, Ring.TO_LISTENER);
      switchboard.epoll().add(this);
    }
    return true;
  }

  @Override
  public InetSocketAddress remoteAddress() {
    return remoteAddress;
  }

  @Override
  public InetSocketAddress localAddress() {
    return localAddress;
  }

  @Override
  public MemorySegment memory() {
    return Objects.requireNonNull(shared).segment();
  }

  @Override
  public int peek() throws IOException {
    if (failure != null) {
      throw failure;
    }
    int length = reader == null ? 0 : reader.peek();
    return length == 0 && state == State.DRAINING ? -1 : length;
  }

  @Override
  public int peekedAt() {
    return Objects.requireNonNull(reader).pieceAt();
  }

  @Override
  public void consume() {
    used = true;
    if (reader != null && reader.consume()) {
      Objects.requireNonNull(doorbell).onRoom();
    }
  }

  @Override
  public int claim(int bytes) throws IOException {
    if (failure != null) {
      throw failure;
    }
    try {
      return writer == null ? 0 : writer.claim(bytes);
    } catch (ProtocolException e) {
      // It is the reading half that reports the end.
      fail(e);
      throw e;
    }
  }

  @Override
  public int claimedAt() {
    return Objects.requireNonNull(writer).pieceAt();
  }

  @Override
  public void commit() {
    Objects.requireNonNull(writer).commit();
    Objects.requireNonNull(doorbell).onOutput();
    used = true;
    if (mode == WarmPipes.Mode.COLD) {
      // An answer is likely.
      warm();
    }
  }

  @Override
  public void shutdownOutput() {
    if (state != State.CLOSED) {
      socket.shutDownOutput();
    }
  }

  @Override
  public void reset() {
    close();
  }

  @Override
  public void close() {
    if (state == State.CLOSED) {
      return;
    }
    switchboard.forget(this);
    socket.close();
    if (shared != null) {
      Objects.requireNonNull(writer).close();
      Objects.requireNonNull(doorbell).close();
      shared.unmap();
    }
    letGo();
  }

  private void letGo() {
    state = State.CLOSED;
    failure = new ClosedChannelException();
    shared = null;
    reader = null;
    writer = null;
    doorbell = null;
  }

  /** Returns whether its owner has something to do. */
  boolean isReady() {
    if (state != State.OPEN) {
      return interest != 0 && (state == State.DRAINING || state == State.BROKEN);
    }
    return ((interest & INPUT) != 0 && Objects.requireNonNull(reader).hasInput())
        || (wantsRoom() && Objects.requireNonNull(writer).hasRoom());
  }

  boolean wantsRoom() {
    return (interest & OUTPUT) != 0;
  }

  /** Returns a small number that no other open pipe has. */
  int number() {
    return socket.descriptor();
  }

  void askForDoorbell() {
    if (doorbell != null) {
      doorbell.askForRing(wantsRoom());
    }
  }

  void askForMarks() {
    if (doorbell != null) {
      doorbell.askForMarks(number());
    }
  }

  void askForNothing() {
    if (doorbell != null) {
      doorbell.askForNothing();
    }
  }

  /** Takes the peer's greeting, the rings of the doorbell, or the socket's end. */
  void onReadable() {
    try {
      if (state == State.MEETING) {
        takeOffer();
      } else if (awaitsAnswer) {
        takeAnswer();
      } else if (state == State.OPEN && !socket.drain()) {
        state = State.DRAINING;
      }
      warm();
    } catch (IOException e) {
      fail(e);
    }
  }

  private void takeOffer() throws IOException {
    Meeting.Offer offer = switchboard.meeting().takeOffer(socket);
    if (offer != null) {
      open(offer.rings(), Ring.TO_LISTENER, Ring.TO_CLIENT);
      Objects.requireNonNull(doorbell).use(offer.board());
      doorbell.answerThrough(switchboard.meeting());
    }
  }

  private void takeAnswer() throws IOException {
    awaitsAnswer = false;
    Board board = switchboard.meeting().takeAnswer(socket);
    if (board != null) {
      Objects.requireNonNull(doorbell).use(board);
    }
  }

  private void open(SharedMemory memory, Ring in, Ring out) {
    state = State.OPEN;
    shared = memory;
    reader = new RingReader(memory.segment(), in);
    writer = new RingWriter(memory, out, switchboard.bulkBudget());
    doorbell = new Doorbell(memory.segment(), socket, in, out);
    // So far it has had nowhere to write a ticket.
    switchboard.warm().remove(this);
    warm();
  }

  private void fail(IOException cause) {
    state = State.BROKEN;
    failure = cause;
    warm();
  }

  /** Must follow whatever changes what {@link #isReady} depends on, other than the rings. */
  private void warm() {
    if (state != State.CLOSED) {
      used = true;
      switchboard.warm().add(this);
    }
  }
}
