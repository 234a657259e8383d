package dev.twinwire.core.engine;

import dev.twinwire.Settings;
import dev.twinwire.Status;
import dev.twinwire.core.call.Callee;
import dev.twinwire.core.call.Caller;
import dev.twinwire.core.connection.Connection;
import dev.twinwire.core.device.Outfit;
import dev.twinwire.core.flow.FlowControl;
import dev.twinwire.core.inspect.Probe;
import dev.twinwire.core.lifecycle.Closing;
import dev.twinwire.core.lifecycle.Handshake;
import dev.twinwire.core.lifecycle.Keepalive;
import dev.twinwire.core.lifecycle.Lifecycle;
import dev.twinwire.core.message.Source;
import dev.twinwire.core.pool.Block;
import dev.twinwire.core.stats.Counter;
import dev.twinwire.core.stats.Counters;
import dev.twinwire.core.stats.Readings;
import dev.twinwire.core.stats.Tally;
import dev.twinwire.core.stream.Inflow;
import dev.twinwire.core.stream.Outflow;
import dev.twinwire.core.transmit.Outbox;
import dev.twinwire.core.transmit.Packets;
import dev.twinwire.core.transmit.SendQueue;
import dev.twinwire.core.util.Chain;
import dev.twinwire.core.util.Timers;
import dev.twinwire.core.wire.Greeting;
import java.net.InetSocketAddress;
import java.util.stream.Stream;

/** The parts of one connection: the order in which they get to send, and in which they end. */
final class Session implements Connection.Owner, Lifecycle.Owner {
  final BareEndpoint endpoint;
  final Connection connection;
  final SendQueue sendQueue;
  final Outbox outbox;
  final Source source;
  final Caller caller;
  final Callee callee;
  final Inflow inflow;
  final Outflow outflow;
  final Lifecycle lifecycle;
  final Closing closing;
  final Handshake handshake;
  final Arrivals arrivals;
  final Route route;

  /** Its place among all connections, and among those that drain. */
  final Chain.Link<Session> member = new Chain.Link<>(this);

  final Chain.Link<Session> drainLink = new Chain.Link<>(this);

  /** The ordinal of a receive that it has completed, or that was taken before it existed. */
  long newestPacket;

  private final Engine engine;
  private final Packets packets;
  private final Keepalive keepalive;

  Session(
      Engine engine,
      Greeting own,
      InetSocketAddress peer,
      int slot,
      Path path,
      Outfit outfit,
      Block reserve) {
    this.engine = engine;
    Settings settings = engine.settings;
    Timers timers = engine.timers;
    Counters counters = engine.counters;
    FlowControl flow = new FlowControl(own, engine.receiveBudget, counters, this::onWindowWidened);
    endpoint = new BareEndpoint(engine, this, peer);
    connection =
        new Connection(
            own.connection(),
            engine.sessions.age.start(),
            slot,
            outfit,
            new Tally(counters),
            flow,
            endpoint,
            this,
            engine.sessions.ready);
    sendQueue = new SendQueue(connection, reserve, engine.work, engine.staging, counters);
    packets = new Packets(connection, sendQueue, own);
    outbox = new Outbox(connection, packets);
    source = new Source(connection, packets.control);
    caller = new Caller(engine.calls, outbox);
    callee = new Callee(engine.calls, outbox);
    inflow = new Inflow(engine.streams, connection, packets.control);
    outflow = new Outflow(outbox);
    keepalive = new Keepalive(connection, packets, timers, settings, counters);
    lifecycle = new Lifecycle(outbox, keepalive, this, timers, settings);
    closing = new Closing(outbox, lifecycle, engine.requests, timers, settings, counters);
    handshake =
        new Handshake(outbox, lifecycle, closing, engine.requests, counters, own.extensions());
    route = new Route(engine, this, path, own);
    arrivals = new Arrivals(engine, this, connection);
  }

  /** Any thread. */
  void addDepthsTo(Readings readings) {
    readings.add(Counter.PENDING_CALLS, caller.size());
    readings.add(Counter.OPEN_CALLS, callee.openCalls());
    readings.add(Counter.QUEUED_SENDS, outbox.size());
    readings.add(Counter.OUTSTANDING_WORK, sendQueue.outstanding());
  }

  /** Sends an empty packet, until it has sent enough to make the peer send one back. */
  void prompt() {
    if (connection.isInService() && connection.flow.hasOverHalfItsPackets()) {
      giveSignOfLife();
    }
  }

  void giveSignOfLife() {
    packets.giveSignOfLife();
    connection.markReady();
  }

  /** Has it advanced if a completion may have let something go on. Most leave nothing to do. */
  void onCompletion() {
    keepalive.onSignOfLife();
    if (!connection.isInService()
        || outbox.size() > 0
        || !packets.control.isEmpty()
        || packets.isOpen()
        || keepalive.isProbeDue()
        || connection.flow.mustReturnPackets()
        || connection.flow.mustReturnBudget()) {
      connection.markReady();
    }
  }

  /** Does everything that can be done without waiting. */
  void advance() {
    if (!connection.transmits()) {
      return;
    }
    if (callee.hasWaiting()) {
      callee.admit();
    }
    if (caller.hasWaiting()) {
      caller.admit();
    }
    if (connection.stage() == Connection.Stage.PARTING || pack()) {
      packets.flushAndReturnCredits();
    }
    if (connection.isOpen()) {
      keepalive.probeIfDue();
      outbox.completeFlushes();
    }
    closing.advance();
  }

  /**
   * Returns whether it has drained. What had arrived whole gets its memory first, if that comes
   * soon.
   */
  boolean isDrained() {
    return lifecycle.isDrained()
        && (lifecycle.isOutOfPatience() || !(callee.awaitsMemory() || caller.awaitsMemory()));
  }

  /** Says which of its peer's calls and messages wait, and hold the peer up or have outlived it. */
  Stream<String> describe() {
    FlowControl flow = connection.flow;
    if (connection.isClosed() && flow.messagesHeld() == 0) {
      return Stream.of(
          inflow.available()
              + " bytes from "
              + connection
              + " are unread, and their writer has gone");
    }
    if (callee.hasWaiting() || !(connection.isClosed() || flow.isPeerStuck())) {
      return callee.describe();
    }
    return Stream.of(
        flow.messagesHeld()
            + " messages from "
            + connection
            + " wait for receives, and their sender "
            + (connection.isClosed() ? "has gone" : "can send no more"));
  }

  /** The one place where a connection ends, once it has drained. */
  void tearDown() {
    route.leave(
        lifecycle.destroyQueuePair(), connection.peer() == null || lifecycle.hasPeerSaidGoodbye());
    lifecycle.close();
    Status status = connection.status();
    String detail = connection.detail();
    handshake.fail(status, detail);
    // Sends go first, so that a call knows whether it can have had an effect.
    outbox.failAll(status, detail);
    source.failAll(status, detail);
    caller.failAll(status, detail);
    callee.onConnectionLost();
    inflow.onConnectionLost();
    endpoint.onClosed();
    closing.finish();
    if (connection.flow.messagesHeld() > 0) {
      engine.counters.hit(Probe.MESSAGE_OUTLIVED_ENDPOINT);
    }
  }

  @Override
  public void push() {
    connection.markReady();
    if (sendQueue.isLone()) {
      advance();
    } else if (connection.isOpen()) {
      pack();
    }
  }

  @Override
  public void fail(Status cause, String text) {
    lifecycle.fail(cause, text);
  }

  @Override
  public void onConsumed() {
    if (connection.isClosed()) {
      engine.sessions.retireIfSpent(this);
    } else {
      connection.markReady();
    }
  }

  @Override
  public void onCloseAskedFor() {
    source.unpostAll(Status.CLOSED, "");
    engine.matching.dropUnexpected(source);
    inflow.onCloseAskedFor();
    callee.admit();
  }

  @Override
  public boolean expectsMore() {
    return source.receives() > 0 || caller.size() > 0;
  }

  @Override
  public void onDrainStarted() {
    route.stopDialing();
    engine.sessions.startDraining(this);
  }

  @Override
  public String explainConnect(Status cause) {
    return route.explain(cause);
  }

  @Override
  public String toString() {
    return connection.toString();
  }

  private void onWindowWidened() {
    connection.markReady();
  }

  /** Returns false if nothing more may be posted until the send queue is idle. */
  private boolean pack() {
    boolean wasGreeted = connection.isHandshakeDone();
    boolean greeted = handshake.write();
    if (greeted && !wasGreeted) {
      inflow.advance();
    }
    if (greeted && !outbox.makeWay()) {
      return false;
    }
    if (greeted && packets.isDataDue()) {
      if (!packets.takeTurnForData()) {
        // Packet credits always come back, so the control frames wait for one trip at most.
        return true;
      }
      outbox.pump();
    }
    if (greeted && packets.control.writeTo(packets)) {
      packets.returnOverdueCredits();
      outbox.pump();
    }
    return true;
  }
}
