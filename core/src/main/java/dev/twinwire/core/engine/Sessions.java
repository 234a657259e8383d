package dev.twinwire.core.engine;

import dev.twinwire.AcceptHandler;
import dev.twinwire.Completion;
import dev.twinwire.Endpoint;
import dev.twinwire.LimitException;
import dev.twinwire.Listener;
import dev.twinwire.Status;
import dev.twinwire.core.device.Queues;
import dev.twinwire.core.device.ReceiveRing;
import dev.twinwire.core.device.Sizing;
import dev.twinwire.core.device.WorkId;
import dev.twinwire.core.lifecycle.ListeningPort;
import dev.twinwire.core.stats.Counter;
import dev.twinwire.core.util.Age;
import dev.twinwire.core.util.Chain;
import dev.twinwire.core.util.IntQueue;
import dev.twinwire.core.util.LongMap;
import dev.twinwire.core.wire.Greeting;
import dev.twinwire.core.wire.MalformedException;
import dev.twinwire.core.wire.Wire;
import dev.twinwire.spi.Acceptor;
import dev.twinwire.spi.ConnectRequest;
import dev.twinwire.spi.TransportException;
import java.net.InetSocketAddress;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A worker's connections and listeners: makes them, finds them, and lets them go. */
final class Sessions {

  private static final int SEQUENCE_NEAR_WRAP = Integer.MAX_VALUE - 5;

  /** The queue pairs of those that may have something to send. Idle ones cost nothing. */
  final IntQueue ready = new IntQueue();

  /** The live, and the closed that still hold messages. */
  final Chain<Session> all = new Chain<>();

  final Outfitter outfitter;

  /** Where the counters of a new connection start. */
  Age age = Age.NEW;

  private final Engine engine;
  private final LongMap<Session> live = new LongMap<>();
  private final Chain<Session> draining = new Chain<>();
  private final Map<Integer, ListeningPort> listeners = new LinkedHashMap<>();
  private long lastSerial;
  private int firstSequence;
  private int extensions = Greeting.ALL_EXTENSIONS;
  private boolean drainStarted;

  Sessions(Engine engine) {
    this.engine = engine;
    outfitter = new Outfitter(engine);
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

  @Nullable Session byQueuePair(int number) {
    return live.get(number);
  }

  int liveCount() {
    return live.size();
  }

  Listener listen(int port, AcceptHandler handler) {
    ListeningPort listener =
        new ListeningPort(engine.door, engine.nic.device().listen(port), handler, this::forget);
    listeners.put(listener.address().getPort(), listener);
    return listener;
  }

  private void forget(ListeningPort listener) {
    listeners.remove(listener.address().getPort());
  }

  void closeListeners() {
    List.copyOf(listeners.values()).forEach(ListeningPort::close);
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
    Session session = open(peer, true);
    session.handshake.connect(token, completion);
    session.connect();
    return session.endpoint;
  }

  void onConnectRequested(Acceptor acceptor, ConnectRequest request) {
    ListeningPort listener = Objects.requireNonNull(listeners.get(acceptor.address().getPort()));
    Session session = null;
    try {
      Greeting greeting = Greeting.parse(request.privateData());
      session = open(request.remoteAddress(), greeting.has(Greeting.WIDER_PACKET_WINDOWS));
      request.accept(session.connection.queuePair, session.greeting.toBytes());
      session.handshake.accepted(greeting, listener);
    } catch (MalformedException e) {
      request.reject(Greeting.rejection(Greeting.WRONG_VERSION));
    } catch (LimitException | TransportException e) {
      request.reject(Greeting.rejection(Greeting.FULL));
      if (session != null) {
        session.closing.force(Status.PEER_FAILED, "the device could not accept: " + e.getMessage());
      }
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
      // It may be gone, or its number may have a new owner, to whom an extra turn does no harm.
      Session session = live.get(ready.remove());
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
        live.remove(session.connection.queuePairNumber);
        outfitter.takeBack(session.queues);
        session.tearDown();
        session.connection.flow.depart();
        engine.counters.add(Counter.ENDPOINTS, -1);
        retireIfSpent(session);
        reaped++;
      }
    }
    return reaped;
  }

  /** Forgets a closed connection, once its last message is consumed. */
  void retireIfSpent(Session session) {
    if (session.connection.flow.messagesHeld() == 0) {
      session.member.unlink();
    }
  }

  private Greeting greeting(long serial, Queues queues, int sharers) {
    return new Greeting(
        engine.receiveBudget.packets.firstWindow(sharers, queues.packetWindow()),
        engine.sizing.packetBytes(),
        engine.receiveBudget.nextMessageWindow(),
        engine.settings.endpointUnexpectedBytes(),
        firstSequence,
        engine.incarnation,
        serial,
        extensions);
  }

  private void requireRoom() {
    String failure = engine.poller.deviceFailure();
    if (failure != null) {
      throw new TransportException(
          TransportException.Reason.UNAVAILABLE, failure + "; open a new worker");
    }
    Sizing sizing = engine.sizing;
    if (live.size() >= sizing.maxEndpoints()) {
      throw new LimitException(
          "this worker has its "
              + sizing.maxEndpoints()
              + " endpoints; close some, or raise Settings.maxEndpoints");
    }
    if (!engine.receiveBudget.hasRoomForEndpoint(sizing.maxEndpoints() - live.size() - 1)) {
      throw new LimitException(
          "this worker is full of messages from "
              + (all.size() - live.size())
              + " peers that have gone; receive or discard them, or raise"
              + " Settings.sharedUnexpectedMessages and sharedUnexpectedBytes");
    }
  }

  /** A peer whose packet window is known never to widen starts with all of it. */
  private Session open(InetSocketAddress peer, boolean mayWiden) {
    requireRoom();
    long serial = lastSerial + 1;
    Outfitter.Outfit outfit = outfitter.make(serial, live.size());
    lastSerial = serial;
    engine.poller.provideFor(live.size() + 1);
    ReceiveRing ring = outfit.ring();
    Session session =
        new Session(
            engine,
            greeting(serial, outfit.queues(), mayWiden ? live.size() + 1 : 1),
            peer,
            outfit.queuePair(),
            outfit.queues(),
            outfit.reserve(),
            ring);
    all.add(session.member);
    live.put(session.connection.queuePairNumber, session);
    engine.counters.add(Counter.ENDPOINTS, 1);
    session.lifecycle.start();
    if (ring != null) {
      engine.poller.supply(ring);
    }
    return session;
  }
}
