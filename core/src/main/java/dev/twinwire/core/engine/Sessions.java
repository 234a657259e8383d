package dev.twinwire.core.engine;

import dev.twinwire.AcceptHandler;
import dev.twinwire.Completion;
import dev.twinwire.Endpoint;
import dev.twinwire.LimitException;
import dev.twinwire.Status;
import dev.twinwire.core.device.Outfit;
import dev.twinwire.core.device.Sizing;
import dev.twinwire.core.device.WorkId;
import dev.twinwire.core.inspect.Probe;
import dev.twinwire.core.lifecycle.Gate;
import dev.twinwire.core.pool.Block;
import dev.twinwire.core.stats.Counter;
import dev.twinwire.core.stats.Readings;
import dev.twinwire.core.util.Age;
import dev.twinwire.core.util.Chain;
import dev.twinwire.core.util.IntQueue;
import dev.twinwire.core.wire.Greeting;
import dev.twinwire.core.wire.MalformedException;
import dev.twinwire.core.wire.Wire;
import dev.twinwire.spi.ConnectRequest;
import dev.twinwire.spi.DetachedRequest;
import dev.twinwire.spi.TransportException;
import java.net.InetSocketAddress;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** A worker's connections: makes them, finds them, and lets them go. */
final class Sessions {

  private static final int SEQUENCE_NEAR_WRAP = Integer.MAX_VALUE - 5;

  /** The slots of those that may have something to send. Idle ones cost nothing. */
  final IntQueue ready = new IntQueue();

  /** The live, and the closed that still hold messages or a stream's bytes. */
  final Chain<Session> all = new Chain<>();

  /** Where the counters of a new connection start. */
  Age age = Age.NEW;

  private final Engine engine;
  private final IntQueue freeSlots = new IntQueue();
  private final Chain<Session> draining = new Chain<>();
  private @Nullable Session[] live = new Session[4];
  private int liveCount;
  private long lastSerial;
  private int firstSequence;
  private int extensions = Greeting.ALL_EXTENSIONS;
  private boolean drainStarted;

  Sessions(Engine engine) {
    this.engine = engine;
  }

  void wrapSequencesSoon() {
    firstSequence = SEQUENCE_NEAR_WRAP;
  }

  void age(Age value) {
    age = value;
    lastSerial = value.startWithin(WorkId.SERIAL_BITS - 1);
    firstSequence = (int) value.startWithin(Integer.SIZE);
  }

  void dropExtensions() {
    extensions = 0;
  }

  int liveCount() {
    return liveCount;
  }

  /** Any thread: it may miss a connection that is just coming or going. */
  void addDepthsTo(Readings readings) {
    for (Session session : live) {
      if (session != null) {
        session.addDepthsTo(readings);
      }
    }
  }

  Endpoint connect(InetSocketAddress peer, byte[] token, Completion completion) {
    if (peer.isUnresolved() || peer.getPort() == 0) {
      throw new IllegalArgumentException(
          "cannot connect to " + peer + "; give a known host and a port above 0");
    }
    if (token.length > Wire.LONGEST_TOKEN_BYTES) {
      throw new IllegalArgumentException(
          "a token has at most " + Wire.LONGEST_TOKEN_BYTES + " bytes, not " + token.length);
    }
    requireRoom();
    Session session;
    if (engine.paths.all.size() == 1) {
      session = open(engine.paths.all.getFirst(), peer, true);
      session.handshake.connect(token, completion);
      session.route.dial();
    } else {
      PathRace race = new PathRace(engine, peer);
      PathRace.Attempt first = race.prepare(lastSerial + 1);
      session = create(first.path, first.outfit(), peer);
      session.handshake.connect(token, completion);
      session.route.dial(race);
    }
    return session.endpoint;
  }

  void acceptOrReject(Path path, ConnectRequest request, Gate gate) {
    try {
      accept(path, request, gate);
    } catch (LimitException | TransportException _) {
      // The peer has been refused, and is the only one who needs to know.
    }
  }

  /** See {@link dev.twinwire.Worker#adopt}. */
  Endpoint adopt(LooseArrival arrival, AcceptHandler handler) {
    DetachedRequest request = arrival.take();
    if (request == null) {
      throw new TransportException(
          TransportException.Reason.OTHER,
          arrival + " has been rejected, or another worker has it");
    }
    for (Path path : engine.paths.all) {
      if (path.nic.backend().equals(arrival.backend)) {
        engine.counters.hit(Probe.CONNECTION_ADOPTED);
        Gate gate = new Gate(engine.door, engine.requests, handler);
        return accept(path, path.nic.device().adopt(request), gate);
      }
    }
    request.reject(new byte[0]);
    throw new TransportException(
        TransportException.Reason.INVALID,
        arrival + " came over " + arrival.backend + "; give it to a worker of the same context");
  }

  /** Starts the handshake, or rejects the request and throws. */
  private Endpoint accept(Path path, ConnectRequest request, Gate gate) {
    Session session = null;
    try {
      Greeting greeting = Greeting.parse(request.privateData());
      requireRoom();
      session = open(path, request.remoteAddress(), greeting.has(Greeting.WIDER_PACKET_WINDOWS));
      request.accept(session.connection.queuePair(), session.route.greeting().toBytes());
      session.endpoint.onLinked();
      session.handshake.accepted(greeting, gate);
      return session.endpoint;
    } catch (MalformedException e) {
      request.reject(Greeting.rejection(Greeting.WRONG_VERSION));
      throw new TransportException(
          TransportException.Reason.OTHER,
          "cannot talk to " + request.remoteAddress() + ": " + e.getMessage());
    } catch (LimitException | TransportException e) {
      request.reject(Greeting.rejection(Greeting.FULL));
      if (session != null) {
        session.closing.force(Status.PEER_FAILED, "the device could not accept: " + e.getMessage());
      }
      throw e;
    }
  }

  /** Advances those that were ready when it was called. */
  void advanceReady() {
    if (!ready.isEmpty()) {
      advance(ready.size());
    }
  }

  private void advance(int count) {
    for (int due = count; due > 0; due--) {
      // It may be gone, or its slot may have a new owner, to whom an extra turn does no harm.
      Session session = live[ready.remove()];
      if (session != null) {
        session.connection.takeTurn();
        session.advance();
      }
    }
  }

  void startDraining(Session session) {
    draining.add(session.drainLink);
    drainStarted = true;
  }

  boolean isAnyDraining() {
    return !draining.isEmpty();
  }

  /** Returns whether a drain has started that {@link #reap} has not looked at. */
  boolean hasNewDrain() {
    return drainStarted;
  }

  /**
   * Tears down those that have drained, and returns how many. The completion queue was just
   * emptied.
   */
  int reap() {
    drainStarted = false;
    int reaped = 0;
    for (var link = draining.firstLink(); link != null; ) {
      Session session = link.owner();
      link = link.next();
      if (session.isDrained()) {
        session.drainLink.unlink();
        live[session.connection.slot] = null;
        freeSlots.add(session.connection.slot);
        liveCount--;
        session.tearDown();
        session.connection.flow.depart();
        engine.counters.add(Counter.ENDPOINTS, -1);
        retireIfSpent(session);
        reaped++;
      }
    }
    return reaped;
  }

  /** Forgets a closed connection, once its last message is consumed and its stream is read. */
  void retireIfSpent(Session session) {
    if (session.connection.flow.messagesHeld() == 0 && session.inflow.isEmpty()) {
      session.member.unlink();
    }
  }

  private Greeting greeting(long serial, Outfit outfit) {
    boolean hasNic =
        extensions != 0 && engine.nics.all.size() > 1 && engine.nics.leader.isHardware();
    return new Greeting(
        outfit.queues().packetWindow(),
        engine.sizing.packetBytes(),
        engine.receiveBudget.nextMessageWindow(),
        engine.settings.endpointUnexpectedBytes(),
        firstSequence,
        engine.incarnation,
        serial,
        extensions | (hasNic ? Greeting.HAS_NIC : 0));
  }

  private void requireRoom() {
    String failure = engine.paths.deviceFailure();
    if (failure != null) {
      throw new TransportException(
          TransportException.Reason.UNAVAILABLE, failure + "; open a new worker");
    }
    Sizing sizing = engine.sizing;
    if (liveCount >= sizing.maxEndpoints()) {
      throw new LimitException(
          "this worker has its "
              + sizing.maxEndpoints()
              + " endpoints; close some, or raise Settings.maxEndpoints");
    }
    if (!engine.receiveBudget.hasRoomForEndpoint(sizing.maxEndpoints() - liveCount - 1)) {
      throw new LimitException(
          "this worker is full of messages from "
              + (all.size() - liveCount)
              + " peers that have gone; receive or discard them, or raise"
              + " Settings.sharedUnexpectedMessages and sharedUnexpectedBytes");
    }
    if (!engine.streams.hasRoomForEndpoint(sizing.maxEndpoints() - liveCount - 1)) {
      throw new LimitException(
          "this worker is full of stream bytes from peers that have gone; accept and read them, close their"
              + " endpoints, or raise Settings.sharedStreamBytes");
    }
  }

  /** Makes one whose path is certain. */
  private Session open(Path path, InetSocketAddress peer, boolean mayWiden) {
    Outfit outfit = path.outfitter.make(lastSerial + 1);
    Session session = create(path, outfit, peer);
    // The window is a share of the buffers, which may grow for this connection.
    path.poller.provideFor(path.sessions.size() + 1);
    session.route.settle(
        path, outfit, path.firstPacketWindow(outfit.queues().packetWindow(), mayWiden));
    return session;
  }

  /** Takes over an outfit for the next serial, and destroys it if that fails. */
  private Session create(Path path, Outfit outfit, InetSocketAddress peer) {
    Block reserve;
    try {
      reserve = engine.staging.newReserve();
    } catch (LimitException e) {
      path.outfitter.destroy(outfit);
      throw e;
    }
    int slot = freeSlots.isEmpty() ? liveCount : freeSlots.remove();
    if (slot == live.length) {
      live = Arrays.copyOf(live, 2 * slot);
    }
    Session session =
        new Session(engine, greeting(++lastSerial, outfit), peer, slot, path, outfit, reserve);
    all.add(session.member);
    live[slot] = session;
    liveCount++;
    engine.counters.add(Counter.ENDPOINTS, 1);
    session.lifecycle.start();
    return session;
  }
}
