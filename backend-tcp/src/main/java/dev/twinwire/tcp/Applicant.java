package dev.twinwire.tcp;

import dev.twinwire.spi.ConnectRequest;
import dev.twinwire.spi.DetachedRequest;
import dev.twinwire.spi.QueuePair;
import dev.twinwire.spi.TransportException;
import dev.twinwire.tcp.pipe.Pipe;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.net.InetSocketAddress;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** An incoming connection, until it is accepted, rejected or dropped. */
final class Applicant implements ConnectRequest, Link.Owner {
  /** The time for the whole request, however slowly its bytes trickle in. */
  static final long PATIENCE_NANOS = 5_000_000_000L;

  private enum State {
    STRANGER,
    ASKING,
    /** The acceptor rejected it, whether or not its owner knows. */
    TURNED_AWAY,
    ANSWERED
  }

  private final TcpDevice device;

  /** Null if it was adopted. */
  private final @Nullable TcpAcceptor acceptor;

  private final InetSocketAddress remoteAddress;
  private final Handshake handshake;
  private final long deadlineNanos;
  private final Link link;
  private State state = State.STRANGER;

  Applicant(TcpAcceptor acceptor, Pipe pipe) throws IOException {
    this(acceptor.device(), acceptor, pipe, new Handshake());
    device.reactor().watch(link);
  }

  /** Takes up one whose request another device has read. */
  Applicant(TcpDevice device, Pipe pipe, Handshake request) throws IOException {
    this(device, null, pipe, request);
    link.parser().skipPreamble();
    state = State.ASKING;
  }

  private Applicant(
      TcpDevice device, @Nullable TcpAcceptor acceptor, Pipe pipe, Handshake handshake)
      throws IOException {
    Reactor reactor = device.reactor();
    this.device = device;
    this.acceptor = acceptor;
    this.handshake = handshake;
    this.remoteAddress = pipe.remoteAddress();
    this.deadlineNanos = reactor.nowNanos() + PATIENCE_NANOS;
    this.link = new Link(reactor, pipe, this);
  }

  @Override
  public InetSocketAddress remoteAddress() {
    return remoteAddress;
  }

  @Override
  public byte[] privateData() {
    return handshake.privateData();
  }

  @Override
  public void accept(QueuePair queuePair, byte[] privateData) {
    requireAsking();
    Checks.privateData(privateData);
    TcpQueuePair.of(device, queuePair).accept(link, privateData);
    state = State.ANSWERED;
    leaveAcceptor();
  }

  @Override
  public DetachedRequest detach() {
    requireAsking();
    try {
      DetachedRequest detached = new DetachedApplicant(link.detach(), handshake);
      state = State.ANSWERED;
      leaveAcceptor();
      return detached;
    } catch (IOException e) {
      throw new TransportException(
          TransportException.Reason.OTHER, "cannot pass the connection on: " + e.getMessage(), e);
    }
  }

  private void requireAsking() {
    if (state != State.ASKING) {
      throw new IllegalStateException("the request has been answered, or its acceptor is closed");
    }
  }

  private void leaveAcceptor() {
    if (acceptor != null) {
      acceptor.forget(this);
    }
  }

  @Override
  public void reject(byte[] privateData) {
    if (state == State.ANSWERED) {
      throw new IllegalStateException("the request has been answered");
    }
    Checks.privateData(privateData);
    refuse(privateData);
    state = State.ANSWERED;
  }

  void turnAway() {
    refuse(new byte[0]);
    state = State.TURNED_AWAY;
  }

  private void refuse(byte[] privateData) {
    if (link.isOpen()) {
      link.output().conclude(0, Handshake.encode(FrameType.REJECT, privateData));
      link.hangUp();
    }
    leaveAcceptor();
  }

  /** Closes the socket without a word. A request that was reported can still be answered. */
  void drop() {
    link.abort();
    if (state == State.STRANGER) {
      leaveAcceptor();
    }
  }

  @Override
  public void frameBegan(Frame frame) throws WireException {
    if (state != State.STRANGER || frame.type() != FrameType.CONNECT) {
      throw new WireException("a " + frame.type() + " frame before the connection was accepted");
    }
    handshake.expect(frame);
  }

  @Override
  public void payload(MemorySegment from, long at, int bytes) {
    handshake.collect(from, at, bytes);
  }

  @Override
  public void frameEnded(Frame frame) {
    state = State.ASKING;
    Objects.requireNonNull(acceptor).introduce(this);
  }

  @Override
  public boolean tick(long nowNanos) {
    if (state == State.STRANGER && nowNanos >= deadlineNanos) {
      drop();
    }
    return state == State.STRANGER;
  }

  @Override
  public void violated(WireException violation) {
    if (state == State.STRANGER && violation.isOtherVersion()) {
      // Our preamble lets the peer tell its user which versions met.
      link.greet(Handshake.encode(FrameType.REJECT, new byte[0]));
    }
    drop();
  }

  @Override
  public void ended(@Nullable IOException failure) {
    drop();
  }
}
