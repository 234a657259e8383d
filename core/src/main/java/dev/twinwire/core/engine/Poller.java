package dev.twinwire.core.engine;

import dev.twinwire.Status;
import dev.twinwire.core.device.AtomicRelay;
import dev.twinwire.core.device.Events;
import dev.twinwire.core.device.Nic;
import dev.twinwire.core.device.ReceiveRing;
import dev.twinwire.core.device.Sizing;
import dev.twinwire.core.device.WorkId;
import dev.twinwire.core.util.Age;
import dev.twinwire.core.util.Chain;
import dev.twinwire.core.util.LongMap;
import dev.twinwire.core.wire.Greeting;
import dev.twinwire.spi.Acceptor;
import dev.twinwire.spi.ConnectRequest;
import dev.twinwire.spi.Event;
import dev.twinwire.spi.QueuePair;
import dev.twinwire.spi.SharedReceiveQueue;
import dev.twinwire.spi.Trait;
import dev.twinwire.spi.TransportException;
import dev.twinwire.spi.WorkCompletion;
import dev.twinwire.spi.WorkRequest;
import dev.twinwire.spi.WorkStatus;
import java.util.Arrays;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Takes completions and events from the device to their connections, and keeps receives posted. */
final class Poller {
  private static final int BATCH = 32;
  private static final int EVENTS_PER_TURN = 64;

  private final Engine engine;
  private final Nic nic;
  private final Path path;
  private final LongMap<Session> sessions;
  private final @Nullable AtomicRelay relay;
  private final @Nullable ReceiveRing sharedRing;
  private final @Nullable LostReceives lost;
  private final WorkCompletion[] completions = WorkCompletion.array(BATCH);
  private final WorkRequest[] receives = new WorkRequest[BATCH];
  private final Chain<ReceiveRing> hungry = new Chain<>();
  private final boolean needsPolls;
  private boolean stopped;

  /** The completions from the one up to the other have been polled, and not yet handled. */
  private int next;

  private int polled;

  /**
   * A turn takes no further packet once it has caused this many callbacks. Packets can hold
   * hundreds of messages each, and their sender should get credits back while it still has some.
   */
  private final int enoughCallbacks;

  Poller(Engine engine, Nic nic, Path path) {
    this.path = path;
    sessions = path.sessions;
    relay = nic.isHardware() ? engine.nics.relay : null;
    this.engine = engine;
    this.nic = nic;
    enoughCallbacks = Math.clamp(engine.settings.maxUnexpectedMessages() / 4, 8, 256);
    needsPolls = !nic.answersWithoutHost();
    SharedReceiveQueue shared = nic.sharedQueue();
    sharedRing =
        shared == null
            ? null
            : new ReceiveRing(shared, WorkId.SHARED, nic.sizing().sharedReceives());
    lost =
        sharedRing != null && nic.traits().contains(Trait.LOSES_SHARED_RECEIVES)
            ? new LostReceives(engine, path, sharedRing)
            : null;
    Arrays.setAll(receives, _ -> new WorkRequest(1));
  }

  void start() {
    if (sharedRing != null) {
      sharedRing.fill(engine.memory.wire, nic.sizing().packetBytes());
      provideFor(0);
    }
  }

  void age(Age age) {
    if (sharedRing != null) {
      sharedRing.age(age);
    }
  }

  /** Returns the ordinal of the newest shared receive that has completed. */
  long newestPacket() {
    return sharedRing == null ? 0 : sharedRing.newestCompleted();
  }

  /** Posts a ring's new buffers. */
  void supply(ReceiveRing ring) {
    ring.link.unlink();
    hungry.add(ring.link);
    repost();
  }

  /** Lets the shared queue grow with the number of endpoints. It does not shrink. */
  void provideFor(int endpoints) {
    if (sharedRing == null) {
      return;
    }
    int wanted = nic.sizing().sharedReceivesFor(endpoints);
    if (endpoints == 0 || wanted > nic.sizing().sharedReceives()) {
      sharedRing.growTo(wanted, engine.memory.wire, nic.sizing().packetBytes());
      supply(sharedRing);
      if (!needsPolls) {
        engine.receiveBudget.packets.limitTo(sharedRing.size());
      }
    }
  }

  /**
   * Makes up for shared receives that a destroyed queue pair may have taken with it: any, if it had
   * not drained, and on some devices the one that its peer was filling.
   *
   * <p>If a queue pair (QP) does not drain within a second, the worker destroys it anyway. The
   * device may then keep a buffer of the shared receive queue (SRQ), so the worker allocates a
   * replacement. {@code Sizing} leaves room in the SRQ for at least 64 of those.
   */
  void onDestroyed(boolean drained, boolean peerHadFinished) {
    if (sharedRing == null || stopped) {
      return;
    }
    boolean fewLeft = lost != null && !peerHadFinished && lost.onAbruptEnd();
    if (fewLeft || !drained) {
      Sizing sizing = nic.sizing();
      sharedRing.makeUpForLoss(
          engine.memory.wire,
          sizing.packetBytes(),
          sizing.sharedReceives() + sizing.extraReceives());
      sharedRing.link.unlink();
      hungry.add(sharedRing.link);
    }
  }

  /** Handles completions until there is enough for a turn, and returns how many. */
  int poll() {
    return poll(enoughCallbacks);
  }

  private int poll(int mostCallbacks) {
    if (stopped) {
      return 0;
    }
    engine.work.onPoll();
    if (next == polled) {
      try {
        polled = nic.completions().poll(completions);
        next = 0;
      } catch (TransportException e) {
        engine.paths.onDeviceFailed("the device cannot be polled: " + e.getMessage());
        return 1;
      }
    }
    int first = next;
    int dueBefore = engine.requests.due();
    while (next < polled) {
      handle(completions[next++]);
      if (engine.requests.due() - dueBefore >= mostCallbacks) {
        break;
      }
    }
    int count = next - first;
    if (!needsPolls && next == polled && polled < BATCH) {
      engine.receiveBudget.packets.onCaughtUp();
    }
    if (!hungry.isEmpty()) {
      repost();
    }
    return count;
  }

  /**
   * Handles every completion that was queued when it was called.
   *
   * <p>A device that works only while it is polled may hold more than it has queued, and answers
   * what one poll has read only in the next. It is polled until two in a row bring nothing, or else
   * its peers would wait for a second slow callback.
   */
  int pollAll() {
    int total = next < polled ? poll(Integer.MAX_VALUE) : 0;
    int count = BATCH;
    boolean more;
    do {
      int before = count;
      count = poll(Integer.MAX_VALUE);
      total += count;
      more = needsPolls ? before + count > 0 : count == BATCH;
    } while (more && total < BATCH + nic.sizing().completionEntries());
    return total;
  }

  int pollEvents(long nowNanos) {
    int count = 0;
    while (count < EVENTS_PER_TURN) {
      Event event = nic.device().pollEvent(nowNanos);
      if (event == null) {
        break;
      }
      handle(event);
      count++;
    }
    return count;
  }

  /** Destroys the shared queue and frees its buffers, once no queue pair is left. */
  void close() {
    if (sharedRing != null) {
      Objects.requireNonNull(nic.sharedQueue()).close();
      sharedRing.free();
    }
  }

  private void handle(WorkCompletion completion) {
    long id = completion.id();
    long serial = WorkId.serial(id);
    Session session = sessions.get(completion.queuePair());
    // Its queue pair may be gone, and the number a later one's.
    if (session != null && serial != session.connection.serial && !WorkId.isSharedReceive(id)) {
      return;
    }
    boolean succeeded = completion.status() == WorkStatus.SUCCESS;
    ReceiveRing.Buffer packet = WorkId.isReceive(id) ? takePacket(id, session) : null;
    if (session == null) {
      if (relay != null) {
        relay.onCompletion(completion);
      }
      return;
    }
    if (packet == null) {
      session.sendQueue.onCompletion(id, completion.status());
    } else if (succeeded) {
      session.arrivals.onPacket(packet, completion);
    } else {
      session.connection.onWorkFailed(completion.status(), "");
    }
    session.onCompletion();
  }

  private ReceiveRing.@Nullable Buffer takePacket(long id, @Nullable Session session) {
    boolean shared = WorkId.serial(id) == WorkId.SHARED;
    ReceiveRing ring =
        shared ? sharedRing : session == null ? null : session.connection.outfit().ring();
    if (ring == null) {
      return null;
    }
    ReceiveRing.Buffer packet = ring.complete(WorkId.slot(id));
    if (session != null) {
      session.newestPacket = packet.ordinal();
    }
    if (ring.isHungry()
        && !ring.link.isLinked()
        && (shared || !Objects.requireNonNull(session).connection.isEnding())) {
      hungry.add(ring.link);
    }
    return packet;
  }

  private void repost() {
    for (int due = hungry.size(); due > 0; due--) {
      ReceiveRing ring = Objects.requireNonNull(hungry.poll());
      try {
        if (!ring.post(receives)) {
          engine.work.noteRefusal();
          hungry.add(ring.link);
        }
      } catch (TransportException e) {
        if (e.reason() != TransportException.Reason.INVALID
            || !(ring.queue() instanceof QueuePair failed)) {
          engine.paths.onDeviceFailed("the device takes no receives: " + e.getMessage());
          return;
        }
        on(
            failed.number(),
            session ->
                session.connection.onComplaint(
                    "the device takes no receives for it: " + e.getMessage()));
      }
    }
  }

  private void handle(Event event) {
    PathRace.Attempt attempt = path.attempts.get(Events.queuePairOf(event));
    if (attempt != null) {
      attempt.handle(event);
    } else if (relay == null || !relay.handle(event)) {
      dispatch(event);
    }
  }

  private void dispatch(Event event) {
    switch (event) {
      case Event.ConnectRequested(Acceptor acceptor, ConnectRequest request) ->
          engine.listeners.of(path, acceptor).onRequest(path, request);
      case Event.Established(int queuePair, byte[] data) ->
          on(queuePair, session -> session.route.onEstablished(data));
      case Event.Rejected(int queuePair, boolean nobodyListens, byte[] data) -> {
        if (nobodyListens) {
          fail(queuePair, Status.UNREACHABLE, "nobody listens there");
        } else {
          fail(queuePair, Status.REFUSED, Greeting.explainRejection(data));
        }
      }
      case Event.Unreachable(int queuePair, String cause) ->
          on(queuePair, session -> session.route.onUnreachable(cause));
      case Event.Disconnected(int queuePair) ->
          fail(queuePair, Status.PEER_FAILED, "it died or aborted the connection");
      case Event.QueuePairFailed(int queuePair, String cause) ->
          on(queuePair, session -> session.connection.onComplaint(cause));
      case Event.LastReceiveReached(int queuePair) ->
          on(queuePair, session -> session.lifecycle.onLastReceiveReached());
      case Event.CompletionQueueOverrun _ ->
          engine.paths.onDeviceFailed("the device's completion queue overran");
      case Event.DeviceFailed(String cause) -> {
        // Messages that had arrived whole are kept, if the device still gives them up.
        engine.paths.pollAll();
        engine.paths.onDeviceFailed(cause);
      }
      default -> {}
    }
  }

  private void on(int queuePair, Consumer<Session> action) {
    Session session = sessions.get(queuePair);
    if (session != null) {
      action.accept(session);
    }
  }

  private void fail(int queuePair, Status status, String cause) {
    on(
        queuePair,
        session -> session.fail(status, session.connection.describePeer() + ": " + cause));
  }

  /** Handles the completions that a turn has left over. */
  void handlePolled() {
    while (next < polled) {
      handle(completions[next++]);
    }
  }

  /** Notes that the worker's devices are of no more use. */
  void stop() {
    stopped = true;
  }
}
