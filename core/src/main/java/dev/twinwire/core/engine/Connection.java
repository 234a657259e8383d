package dev.twinwire.core.engine;

import dev.twinwire.Completion;
import dev.twinwire.Effect;
import dev.twinwire.Endpoint;
import dev.twinwire.Exposure;
import dev.twinwire.FailureHandler;
import dev.twinwire.RemoteRegion;
import dev.twinwire.Right;
import dev.twinwire.Status;
import dev.twinwire.Worker;
import dev.twinwire.core.flow.FlowControl;
import dev.twinwire.core.inspect.Ledger;
import dev.twinwire.core.inspect.Probe;
import dev.twinwire.core.onesided.Descriptor;
import dev.twinwire.core.pool.Block;
import dev.twinwire.core.util.Chain;
import dev.twinwire.core.util.LongMap;
import dev.twinwire.core.wire.Greeting;
import dev.twinwire.core.wire.Wire;
import dev.twinwire.spi.Capability;
import dev.twinwire.spi.QueuePair;
import java.lang.foreign.MemorySegment;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** An endpoint: the user's calls, and the parts of one connection that they are passed to. */
final class Connection extends AbstractInbox implements Endpoint {
  private static final int SEQUENCE_NEAR_WRAP = Integer.MAX_VALUE - 5;

  /** Its number in this worker, from 1, never reused. */
  final long serial;

  final int queuePairNumber;
  final Greeting greeting;
  final FlowControl flow;
  final SendQueue sendQueue;
  final Packets packets;
  final ControlQueue control = new ControlQueue();
  final Outbox outbox;
  final Sender sender;
  final OneSided oneSided;
  final Arrivals arrivals;
  final Handshake handshake;
  final Keepalive keepalive;
  final Closing closing;
  final Lifecycle lifecycle;
  final @Nullable ReceiveRing ownRing;

  /** The peer's transfers that more frames may come for, by the peer's id. */
  final LongMap<Inbound> transfers = new LongMap<>();

  /** The receives that are posted for this source alone, or are matched to one of its messages. */
  final Chain<Request> receives = new Chain<>();

  final Chain<Request> pendingCalls = new Chain<>();
  final Chain<Inbound> waitingCalls = new Chain<>();
  final Chain<ServedCall> openCalls = new Chain<>();

  /** Its place among all connections, and among those whose calls wait for memory. */
  final Chain.Link<Connection> member = new Chain.Link<>(this);

  final Chain.Link<Connection> callLink = new Chain.Link<>(this);

  /** Whether it is queued for {@link #advance}. */
  boolean ready;

  /** See {@link FrontSupport#companion}. */
  @Nullable Object companion;

  long taggedArrivals;

  /** How many of our calls the peer may still reply to. */
  long repliesDue;

  private final Engine engine;
  private final InetSocketAddress remoteAddress;

  Connection(
      Engine engine,
      long serial,
      InetSocketAddress remoteAddress,
      QueuePair queuePair,
      Block reserve,
      @Nullable ReceiveRing ownRing) {
    this.engine = engine;
    this.serial = serial;
    this.remoteAddress = remoteAddress;
    this.ownRing = ownRing;
    queuePairNumber = queuePair.number();
    greeting =
        new Greeting(
            engine.sizing.packetWindow(),
            engine.sizing.packetBytes(),
            engine.settings.maxUnexpectedMessages(),
            engine.settings.endpointUnexpectedBytes(),
            engine.wrapsSoon ? SEQUENCE_NEAR_WRAP : 0,
            engine.incarnation,
            serial);
    flow = new FlowControl(greeting, engine.sharedBytes, engine.counters);
    sendQueue = new SendQueue(engine, this, queuePair, reserve);
    packets =
        new Packets(
            engine, this, flow, sendQueue, queuePair.maxInlineBytes(), greeting.firstSequence());
    outbox = new Outbox(engine, this);
    sender = new Sender(engine, this, packets, flow);
    oneSided = new OneSided(engine, this, packets, sendQueue);
    arrivals = new Arrivals(engine, this);
    handshake = new Handshake(engine, this);
    keepalive = new Keepalive(engine, this);
    closing = new Closing(engine, this);
    lifecycle = new Lifecycle(engine, this, queuePair);
  }

  @Override
  Engine engine() {
    return engine;
  }

  @Override
  Connection source() {
    return this;
  }

  @Override
  public State state() {
    engine.checkThread();
    return lifecycle.state();
  }

  @Override
  public InetSocketAddress remoteAddress() {
    return remoteAddress;
  }

  @Override
  public long connectRequest() {
    return handshake.connectRequest();
  }

  @Override
  public void onFailure(FailureHandler handler) {
    engine.checkOpen();
    lifecycle.onFailure(Objects.requireNonNull(handler, "handler"));
  }

  @Override
  public long send(
      long tag, MemorySegment memory, long offset, long length, Completion completion) {
    return isFull()
        ? Worker.BUSY
        : send(engine.start(Request.Kind.SEND, memory, offset, length, completion), tag);
  }

  @Override
  public long send(long tag, List<MemorySegment> parts, Completion completion) {
    return isFull() ? Worker.BUSY : send(engine.start(Request.Kind.SEND, parts, completion), tag);
  }

  private long send(@Nullable Request request, long tag) {
    if (request == null) {
      return Worker.BUSY;
    }
    request.connection = this;
    request.channel = Wire.TAGGED;
    request.tag = tag;
    request.length = request.payload.length;
    if (lifecycle.isOpen()
        && handshake.isDone()
        && !closing.isAskedFor()
        && outbox.hasNoBacklog()
        && sender.trySendWhole(request)) {
      // Behind outstanding work, the packet stays open for the messages that follow.
      if (!sendQueue.isIdle() || !packets.flush()) {
        markReady();
      }
      return request.id();
    }
    return submit(request);
  }

  @Override
  public long call(int handlerId, MemorySegment body, Completion completion) {
    return isFull() ? Worker.BUSY : PendingCall.start(engine, this, handlerId, body, completion);
  }

  @Override
  public long write(
      MemorySegment memory,
      long offset,
      long length,
      RemoteRegion region,
      long regionOffset,
      Completion completion) {
    Descriptor.check(region, regionOffset, length, Right.WRITE);
    return isFull()
        ? Worker.BUSY
        : access(
            engine.start(Request.Kind.WRITE, memory, offset, length, completion),
            region,
            regionOffset,
            length);
  }

  @Override
  public long read(
      MemorySegment memory,
      long offset,
      long length,
      RemoteRegion region,
      long regionOffset,
      Completion completion) {
    Descriptor.check(region, regionOffset, length, Right.READ);
    return isFull()
        ? Worker.BUSY
        : access(
            engine.start(Request.Kind.READ, memory, offset, length, completion),
            region,
            regionOffset,
            length);
  }

  @Override
  public long compareAndSwap(
      RemoteRegion region, long regionOffset, long expected, long update, Completion completion) {
    return atomic(
        Request.Kind.COMPARE_AND_SWAP, region, regionOffset, expected, update, completion);
  }

  @Override
  public long fetchAndAdd(
      RemoteRegion region, long regionOffset, long addend, Completion completion) {
    return atomic(Request.Kind.FETCH_AND_ADD, region, regionOffset, addend, 0, completion);
  }

  @Override
  public long flush(Completion completion) {
    Request request = isFull() ? null : engine.start(Request.Kind.FLUSH, completion);
    if (request == null) {
      return Worker.BUSY;
    }
    if (lifecycle.wasDelivered()
        && handshake.isDone()
        && !closing.isAskedFor()
        && lifecycle.status().equals(Status.PEER_CLOSED)) {
      // The peer got everything and left, which must not depend on how soon we noticed.
      request.connection = this;
      engine.requests.succeed(request);
      return request.id();
    }
    return submit(request);
  }

  @Override
  public Exposure expose(MemorySegment memory, Set<Right> rights) {
    return engine.exposures.expose(memory, rights, this);
  }

  @Override
  public long close(Completion completion) {
    engine.checkOpen(completion);
    return closing.request(Request.Kind.CLOSE, completion);
  }

  @Override
  public long abort(Completion completion) {
    engine.checkOpen(completion);
    return closing.request(Request.Kind.ABORT, completion);
  }

  @Override
  public void close() {
    engine.checkThread();
    closing.begin();
  }

  @Override
  public String toString() {
    return "endpoint " + serial + " to " + describePeer();
  }

  String describePeer() {
    String host = remoteAddress.getAddress().getHostAddress();
    return (host.contains(":") ? "[" + host + "]" : host) + ":" + remoteAddress.getPort();
  }

  String describeFlow() {
    Ledger ledger = flow.ledger();
    return lifecycle.state().name().toLowerCase(Locale.ROOT)
        + ", with credits for "
        + ledger.packets().available()
        + " packets and "
        + ledger.messages().available()
        + " messages";
  }

  /** Returns whether a new operation is queued. While it drains, its final status is still open. */
  boolean takesWork() {
    return !lifecycle.isClosed() && !closing.isAskedFor();
  }

  /**
   * Queues an outgoing request from a user's call, or ends it if it is too late; returns its id.
   */
  long submit(Request request) {
    request.connection = this;
    if (takesWork()) {
      outbox.add(request);
      push();
    } else {
      if (request.kind != Request.Kind.FLUSH) {
        lifecycle.noteUndelivered();
      }
      engine.requests.end(request, lifecycle.refusal(), Effect.NONE, lifecycle.detail());
    }
    return request.id();
  }

  /** Has the next progress call {@link #advance}. */
  void markReady() {
    if (!ready) {
      ready = true;
      engine.connections.ready.add(queuePairNumber);
    }
  }

  /** Sends, from a user's call, the grant that the call may have caused. */
  void sendControl() {
    if (!control.isEmpty()) {
      push();
    }
  }

  /** Moves things along from a user's call: all the way if nothing is outstanding. */
  void push() {
    markReady();
    if (sendQueue.isIdle()) {
      advance();
    } else if (lifecycle.isOpen()) {
      pack();
    }
  }

  /** Does everything that can be done without waiting. */
  void advance() {
    if (!lifecycle.transmits()) {
      return;
    }
    if (!lifecycle.isParting()) {
      pack();
    }
    packets.flushAndReturnCredits();
    if (lifecycle.isOpen()) {
      keepalive.probeIfDue();
      outbox.completeFlushes();
    }
    closing.advance();
  }

  /** Notes that one of its messages is no longer held. */
  void onConsumed() {
    if (lifecycle.isClosed()) {
      engine.connections.retireIfSpent(this);
    } else {
      markReady();
    }
  }

  private void pack() {
    if (handshake.write(packets) && control.writeTo(packets)) {
      outbox.pump();
    }
  }

  private boolean isFull() {
    engine.checkOpen();
    boolean full = outbox.size() + pendingCalls.size() >= engine.settings.maxQueuedSends();
    if (full) {
      engine.counters.hit(Probe.BACK_PRESSURE);
    }
    return full;
  }

  private long atomic(
      Request.Kind kind,
      RemoteRegion region,
      long offset,
      long operand,
      long swap,
      Completion completion) {
    Descriptor.check(region, offset, Long.BYTES, Right.ATOMIC);
    engine.require(Capability.ATOMICS, "atomics");
    Request request = isFull() ? null : engine.start(kind, completion);
    if (request != null) {
      request.operand = operand;
      request.swap = swap;
    }
    return access(request, region, offset, Long.BYTES);
  }

  private long access(@Nullable Request request, RemoteRegion region, long offset, long length) {
    if (request == null) {
      return Worker.BUSY;
    }
    request.subject = region;
    request.remote = offset;
    request.length = length;
    return submit(request);
  }
}
