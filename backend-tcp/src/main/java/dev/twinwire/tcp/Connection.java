package dev.twinwire.tcp;

import dev.twinwire.spi.Event;
import dev.twinwire.spi.QueuePairSpec;
import dev.twinwire.spi.WorkStatus;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.net.ConnectException;
import java.net.InetSocketAddress;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * A queue pair's use of its link: the handshake, the routing of frames, the deadlines, and the end.
 */
final class Connection implements Link.Owner {
  private static final int HANDSHAKE_SECONDS = 30;

  /** While a long frame arrives, its sender hears this often that it is being read. */
  private static final long SIGN_OF_LIFE_NANOS = 10_000_000;

  private enum State {
    UNUSED,
    /** Waiting for the peer to accept or reject. */
    DIALING,
    /** Accepted here; the peer's first frame confirms it. */
    ACCEPTED,
    ESTABLISHED,
    /** It was never up. */
    ABANDONED,
    ENDED
  }

  private final TcpQueuePair queuePair;
  private final TcpDevice device;
  private final Reactor reactor;
  private final Requester requester;
  private final Responder responder;
  private final long answerTimeoutNanos;
  private final Handshake handshake = new Handshake();
  private @Nullable InetSocketAddress localAddress;
  private @Nullable Link link;
  private @Nullable Transmitter transmitter;
  private State state = State.UNUSED;

  /** The kind of frame that is arriving. */
  private FrameType incoming = FrameType.ACK;

  private long handshakeDeadlineNanos;
  private long signOfLifeNanos;

  /** Set by input and by the start of a wait; the next tick restarts the silence from it. */
  private boolean stirred;

  private long silentSinceNanos;

  Connection(
      TcpQueuePair queuePair,
      TcpDevice device,
      QueuePairSpec spec,
      Requester requester,
      Responder responder) {
    this.queuePair = queuePair;
    this.device = device;
    this.reactor = device.reactor();
    this.requester = requester;
    this.responder = responder;
    this.answerTimeoutNanos = TimeUnit.NANOSECONDS.convert(spec.answerTimeout());
  }

  boolean isUnused() {
    return state == State.UNUSED;
  }

  @Nullable InetSocketAddress localAddress() {
    return localAddress;
  }

  boolean takesWork() {
    return state == State.ESTABLISHED || state == State.ACCEPTED || state == State.ENDED;
  }

  void dial(InetSocketAddress remote, byte[] privateData) {
    state = State.DIALING;
    try {
      begin(new Link(reactor, device.dial(remote), this), FrameType.CONNECT, privateData);
    } catch (IOException e) {
      ended(e);
    } catch (UnsupportedOperationException e) {
      end("this host has no IPv6");
    }
  }

  void accept(Link accepted, byte[] privateData) {
    state = State.ACCEPTED;
    if (accepted.isOpen()) {
      localAddress = accepted.localAddress();
      accepted.handOver(this);
      begin(accepted, FrameType.ACCEPT, privateData);
    } else {
      end("the peer left before it was accepted");
    }
  }

  private void begin(Link opened, FrameType greeting, byte[] privateData) {
    link = opened;
    transmitter = new Transmitter(opened, requester, responder, this::refusalSent);
    handshakeDeadlineNanos = reactor.nowNanos() + TimeUnit.SECONDS.toNanos(HANDSHAKE_SECONDS);
    reactor.watch(opened);
    opened.greet(Handshake.encode(greeting, privateData));
  }

  /** Sends new work, now or with what follows, and sees that it cannot wait for ever. */
  void workPosted(boolean first, boolean moreToCome) {
    stirred |= first;
    if (state == State.ENDED) {
      failUnanswerable();
    } else if (link != null) {
      reactor.watch(link);
      if (moreToCome) {
        reactor.owe(link);
      } else {
        transmit(false);
      }
    }
  }

  private void transmit(boolean acknowledge) {
    if (transmitter != null) {
      transmitter.pump(acknowledge);
    }
  }

  @Override
  public void writable() {
    transmit(true);
  }

  @Override
  public void acknowledge() {
    transmit(true);
  }

  @Override
  public void frameBegan(Frame frame) throws WireException {
    incoming = frame.type();
    if (incoming == FrameType.CONNECT || incoming.isHandshake() != (state == State.DIALING)) {
      throw new WireException("an unexpected " + incoming + " frame");
    }
    if (state == State.DIALING) {
      handshake.expect(frame);
      return;
    }
    if (state == State.ACCEPTED) {
      state = State.ESTABLISHED;
      queuePair.report(new Event.Established(queuePair.number(), new byte[0]));
    }
    requester.acknowledge(frame.acknowledged());
    if (transmitter != null) {
      route(frame);
    }
  }

  @Override
  public boolean wholeSend(int sequence, int acknowledged, MemorySegment from, int at, int bytes)
      throws WireException {
    if (state != State.ESTABLISHED) {
      return false;
    }
    requester.acknowledge(acknowledged);
    return transmitter == null || responder.takeWhole(sequence, from, at, bytes);
  }

  private void route(Frame frame) throws WireException {
    switch (incoming) {
      case SEND, WRITE, READ, COMPARE_AND_SWAP, FETCH_AND_ADD, PROBE -> responder.begin(frame);
      case READ_DATA -> requester.beginReadData(frame.length());
      case ATOMIC_DATA -> requester.atomicData(frame.operand());
      case NOT_READY -> requester.notReady(frame.immediate());
      case REFUSED -> requester.refused(frame.refusal());
      case ACK, CONNECT, ACCEPT, REJECT -> {}
    }
  }

  @Override
  public @Nullable Scatter destination() {
    return incoming == FrameType.READ_DATA ? requester.destination() : responder.destination();
  }

  @Override
  public void destinationLost() {
    if (incoming == FrameType.READ_DATA) {
      requester.failOldest(WorkStatus.LOCAL_PROTECTION_ERROR);
    } else {
      responder.destinationLost();
      transmit(false);
    }
  }

  @Override
  public void payload(MemorySegment from, long at, int bytes) {
    if (state == State.DIALING) {
      handshake.collect(from, at, bytes);
      return;
    }
    Scatter destination = destination();
    if (destination != null && !destination.fill(from, at, bytes)) {
      destinationLost();
    }
  }

  @Override
  public void frameEnded(Frame frame) {
    if (incoming == FrameType.ACCEPT) {
      state = State.ESTABLISHED;
      localAddress = Objects.requireNonNull(link).localAddress();
      queuePair.report(new Event.Established(queuePair.number(), handshake.privateData()));
      Objects.requireNonNull(transmitter).showLife();
      transmit(true);
    } else if (incoming == FrameType.REJECT) {
      abandon(new Event.Rejected(queuePair.number(), false, handshake.privateData()));
    } else {
      responder.end();
    }
  }

  @Override
  public void heard(boolean midFrame) {
    stirred = true;
    if (link == null || transmitter == null || state != State.ESTABLISHED) {
      return;
    }
    if (midFrame && reactor.nowNanos() - signOfLifeNanos >= SIGN_OF_LIFE_NANOS) {
      signOfLifeNanos = reactor.nowNanos();
      transmitter.showLife();
    }
    if (transmitter.owesAcknowledgement()) {
      reactor.owe(link);
    }
    if (responder.hasAnswer() || requester.hasUnsent()) {
      transmit(false);
    }
  }

  @Override
  public boolean isShortOfReceives() {
    return responder.isShortOfReceives();
  }

  @Override
  public boolean tick(long nowNanos) {
    boolean greeting = state == State.DIALING || state == State.ACCEPTED;
    if (greeting && nowNanos >= handshakeDeadlineNanos) {
      end("the peer did not answer within " + HANDSHAKE_SECONDS + " s");
      return false;
    }
    if (requester.isPaused()) {
      stirred = true;
      if (requester.resumeIfDue()) {
        transmit(false);
      }
    }
    if (requester.outstanding() > 0 && isOverdue(nowNanos)) {
      requester.failOldest(WorkStatus.RETRY_EXCEEDED);
    }
    return greeting || requester.outstanding() > 0;
  }

  /** Only input counts as life: the local kernel takes writes for a dead host too. */
  private boolean isOverdue(long nowNanos) {
    if (!stirred && nowNanos - silentSinceNanos >= answerTimeoutNanos && link != null) {
      // The answer may be waiting for its turn to be read.
      link.serve();
      if (!stirred) {
        return true;
      }
    }
    if (stirred) {
      stirred = false;
      silentSinceNanos = nowNanos;
    }
    return false;
  }

  private void refusalSent(Refusal refusal) {
    if (!responder.hasFailedReceive()) {
      queuePair.report(new Event.QueuePairFailed(queuePair.number(), refusal.cause));
    }
    queuePair.enterErrorState();
  }

  @Override
  public void violated(WireException violation) {
    String cause = String.valueOf(violation.getMessage());
    if (state == State.ESTABLISHED) {
      queuePair.report(
          new Event.QueuePairFailed(queuePair.number(), "the peer broke the protocol: " + cause));
      queuePair.enterErrorState();
    }
    end(cause);
  }

  @Override
  public void ended(@Nullable IOException failure) {
    if (state == State.DIALING && failure instanceof ConnectException) {
      abandon(new Event.Rejected(queuePair.number(), true, new byte[0]));
    } else {
      end(
          failure == null
              ? "the peer closed the connection"
              : String.valueOf(failure.getMessage()));
    }
  }

  private void end(String cause) {
    if (state == State.ESTABLISHED) {
      hangUp();
    } else {
      boolean tookWork = takesWork();
      abandon(new Event.Unreachable(queuePair.number(), cause));
      state = tookWork ? State.ENDED : State.ABANDONED;
    }
    Refusal refusal = responder.refusal();
    if (refusal != null) {
      refusalSent(refusal);
    }
    failUnanswerable();
  }

  /**
   * Work on a connection that has ended gets at once what a NIC would give it after its retries.
   */
  private void failUnanswerable() {
    if (requester.outstanding() > 0) {
      requester.failOldest(WorkStatus.RETRY_EXCEEDED);
    }
  }

  private void abandon(Event event) {
    state = State.ABANDONED;
    release();
    queuePair.report(event);
  }

  /** Acknowledges what was placed, and from then on neither answers nor touches memory. */
  void fallSilent() {
    if (state == State.DIALING) {
      state = State.ABANDONED;
      release();
    } else if (link != null && transmitter != null) {
      Transmitter last = transmitter;
      transmitter = null;
      link.parser().stop();
      last.stop();
    }
  }

  /** Ends the connection, if there is one. */
  void hangUp() {
    if (state == State.ESTABLISHED || state == State.ACCEPTED) {
      state = State.ENDED;
      release();
      queuePair.report(new Event.Disconnected(queuePair.number()));
    }
  }

  private void release() {
    transmitter = null;
    if (link != null) {
      link.hangUp();
      link = null;
    }
  }
}
