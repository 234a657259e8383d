package dev.twinwire.core.engine;

import dev.twinwire.Completion;
import dev.twinwire.Endpoint;
import dev.twinwire.Exposure;
import dev.twinwire.FailureHandler;
import dev.twinwire.RemoteRegion;
import dev.twinwire.Right;
import dev.twinwire.core.flow.FlowControl;
import dev.twinwire.core.inspect.Ledger;
import dev.twinwire.core.pool.Block;
import dev.twinwire.core.util.Chain;
import dev.twinwire.core.util.LongMap;
import dev.twinwire.core.wire.Greeting;
import dev.twinwire.spi.QueuePair;
import java.lang.foreign.MemorySegment;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** An endpoint: the parts of one connection, and the order in which they get to send. */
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
  final Submissions submissions;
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
    submissions = new Submissions(engine, this);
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
    return submissions.send(tag, memory, offset, length, completion);
  }

  @Override
  public long send(long tag, List<MemorySegment> parts, Completion completion) {
    return submissions.send(tag, parts, completion);
  }

  @Override
  public long call(int handlerId, MemorySegment body, Completion completion) {
    return submissions.call(handlerId, body, completion);
  }

  @Override
  public long write(
      MemorySegment memory,
      long offset,
      long length,
      RemoteRegion region,
      long regionOffset,
      Completion completion) {
    return submissions.access(
        Request.Kind.WRITE, memory, offset, length, region, regionOffset, completion);
  }

  @Override
  public long read(
      MemorySegment memory,
      long offset,
      long length,
      RemoteRegion region,
      long regionOffset,
      Completion completion) {
    return submissions.access(
        Request.Kind.READ, memory, offset, length, region, regionOffset, completion);
  }

  @Override
  public long compareAndSwap(
      RemoteRegion region, long regionOffset, long expected, long update, Completion completion) {
    return submissions.atomic(
        Request.Kind.COMPARE_AND_SWAP, region, regionOffset, expected, update, completion);
  }

  @Override
  public long fetchAndAdd(
      RemoteRegion region, long regionOffset, long addend, Completion completion) {
    return submissions.atomic(
        Request.Kind.FETCH_AND_ADD, region, regionOffset, addend, 0, completion);
  }

  @Override
  public long flush(Completion completion) {
    return submissions.flush(completion);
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

  /** Returns whether it is past its handshake, and neither closing nor failed. */
  boolean isInService() {
    return lifecycle.isOpen() && handshake.isDone() && !closing.isAskedFor();
  }

  /** Has the next progress call {@link #advance}. */
  void markReady() {
    if (!ready) {
      ready = true;
      engine.connections.ready.add(queuePairNumber);
    }
  }

  /** Has it advanced if a completion may have let something go on. Most leave nothing to do. */
  void onCompletion() {
    keepalive.onSignOfLife();
    if (!isInService()
        || outbox.size() > 0
        || !control.isEmpty()
        || packets.isOpen()
        || keepalive.isProbeDue()
        || flow.mustReturnPackets()
        || flow.mustReturnBudget()) {
      markReady();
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
}
