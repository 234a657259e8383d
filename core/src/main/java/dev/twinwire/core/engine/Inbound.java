package dev.twinwire.core.engine;

import dev.twinwire.Effect;
import dev.twinwire.Status;
import dev.twinwire.core.cache.Use;
import dev.twinwire.core.inspect.Probe;
import dev.twinwire.core.match.UnexpectedQueue;
import dev.twinwire.core.stats.Counter;
import dev.twinwire.core.util.Chain;
import dev.twinwire.core.wire.Protocol;
import dev.twinwire.core.wire.Wire;
import java.lang.foreign.MemorySegment;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The receiving half of one message, call or reply, from its first frame until it is consumed and
 * its last frame has come. It holds its sender's credits for that long. The object is reused.
 */
final class Inbound {
  enum State {
    /** Unused. */
    FREE,
    /** Nobody has asked for it. */
    WAITING,
    /** A claim has it. */
    CLAIMED,
    /** A request has it. */
    RECEIVING,
    /** Nobody wants it, but frames may still come. */
    DISCARDING
  }

  final UnexpectedQueue.Entry<Inbound> entry = new UnexpectedQueue.Entry<>(this);

  /** Its place among the free, the claimed, or its connection's waiting calls. */
  final Chain.Link<Inbound> link = new Chain.Link<>(this);

  long tag;
  long length;
  int channel;
  int code;
  long serial;

  private final Engine engine;
  private State state = State.FREE;
  private @Nullable Connection connection;
  private @Nullable Request request;
  private @Nullable MemorySegment stash;
  private long id;
  private boolean eager;

  /** Whether its connection knows it by its id, because frames may still come. */
  private boolean inTransit;

  private long arrived;

  /** Up to where the sender may go, and whether it has a key to do so. */
  private long allowed;

  private boolean keyGiven;

  /** Whether a SERVED or ABORT is due. */
  private boolean grantOpen;

  private boolean stopAsked;

  /** Why a claimed message can no longer be had. */
  private @Nullable Status lost;

  private String lostDetail = "";

  Inbound(Engine engine) {
    this.engine = engine;
  }

  Connection connection() {
    return Objects.requireNonNull(connection);
  }

  /** Starts a message whose credits have been admitted. */
  void open(Connection from, int channel, long tag, long length, boolean eager) {
    connection = from;
    this.channel = channel;
    this.tag = tag;
    this.length = length;
    this.eager = eager;
    arrived = 0;
    allowed = eager ? length : 0;
    keyGiven = false;
    grantOpen = false;
    stopAsked = false;
    enter(State.WAITING);
  }

  /** Makes it known by the sender's id, if more frames are to come. */
  void track(long senderId) {
    id = senderId;
    inTransit = length > 0;
    if (inTransit) {
      connection().transfers.put(id, this);
    }
  }

  void claim() {
    entry.remove();
    enter(State.CLAIMED);
  }

  /** Gives it to a receive or a discard. */
  void attach(Request to) {
    Connection from = connection();
    entry.remove();
    link.unlink();
    to.ownerLink.unlink();
    to.connection = from;
    to.tag = tag;
    to.length = length;
    if (lost != null) {
      engine.requests.end(to, lost, Effect.NONE, lostDetail);
      free();
      return;
    }
    if (inTransit && arrived > 0) {
      engine.counters.hit(
          to.kind == Request.Kind.DISCARD
              ? Probe.DISCARD_IN_MID_ARRIVAL
              : Probe.RECEIVE_IN_MID_ARRIVAL);
    }
    if (to.kind == Request.Kind.DISCARD) {
      engine.requests.succeed(to);
      discard();
      return;
    }
    enter(State.RECEIVING);
    request = to;
    to.subject = this;
    to.phase = Request.Phase.MATCHED;
    from.receives.add(to.ownerLink);
    if (eager) {
      if (stash != null) {
        store(stash, 0, 0, arrived);
      }
      releaseStash();
      finishIfWhole();
    } else {
      if (to.payload.length < length) {
        engine.counters.hit(Probe.TRUNCATED_RENDEZVOUS);
      }
      grantNext(to);
    }
  }

  /** Consumes it unread; its sender succeeds. */
  void discard() {
    if (inTransit && !eager) {
      connection().control.addGrant(id, 0, 0, 0, Wire.LAST);
    }
    disown();
  }

  /** Turns it down; a sender that is still waiting learns of that. */
  void drop() {
    askToStop();
    disown();
  }

  void onData(MemorySegment memory, long offset, int bytes) {
    Protocol.require(
        !keyGiven && bytes <= allowed - arrived, "it sent data that was not asked for");
    if (state == State.RECEIVING) {
      store(memory, offset, arrived, bytes);
    } else if (state != State.DISCARDING && bytes > 0) {
      if (stash == null) {
        stash = engine.matching.stashes.take(length);
      }
      MemorySegment.copy(memory, offset, stash, arrived, bytes);
    }
    arrived += bytes;
    if (eager && arrived == length) {
      leaveTransit();
      finishIfWhole();
    }
  }

  void onServed() {
    Protocol.require(
        grantOpen && (keyGiven || arrived == allowed), "it confirmed data that it has not sent");
    arrived = allowed;
    keyGiven = false;
    grantOpen = false;
    Request to = request;
    if (to == null) {
      free();
      return;
    }
    boolean whole = arrived == wanted(to);
    if (whole) {
      leaveTransit();
    }
    if (!to.payload.lease.isIntact()) {
      engine.requests.endLost(to, Effect.UNKNOWN);
      drop();
    } else if (whole) {
      finishIfWhole();
    } else if (stopAsked) {
      giveUp(to);
    } else {
      grantNext(to);
    }
  }

  /** Ends a cancelled receive: now, or if the sender has a key, when it has answered. */
  void stop() {
    engine.counters.hit(Probe.RECEIVE_STOPPED_IN_MID_TRANSFER);
    if (keyGiven) {
      askToStop();
    } else {
      giveUp(Objects.requireNonNull(request));
    }
  }

  /**
   * Handles the certainty that no more of it will come, and that its sender touches nothing more.
   */
  void lose(Status status, String detail) {
    leaveTransit();
    switch (state) {
      case CLAIMED -> {
        engine.counters.hit(Probe.CLAIM_WITHDRAWN);
        lost = status;
        lostDetail = detail;
        releaseStash();
        return;
      }
      case RECEIVING -> {
        Request to = Objects.requireNonNull(request);
        engine.requests.end(
            to, to.cancelled != null ? to.cancelled : status, Effect.UNKNOWN, detail);
      }
      case WAITING -> {
        if (channel == Wire.TAGGED) {
          engine.observer.vanished(connection(), serial);
        }
      }
      case DISCARDING, FREE -> {}
    }
    free();
  }

  private long wanted(Request to) {
    return Math.min(length, to.payload.length);
  }

  /** Copies the bytes at a position of the message, as far as the receive has room for them. */
  private void store(MemorySegment from, long offset, long position, long bytes) {
    Request to = Objects.requireNonNull(request);
    long fits = Math.clamp(wanted(to) - position, 0, bytes);
    if (!engine.memory.copyIn(from, offset, to.payload, position, fits)) {
      engine.requests.endLost(to, Effect.UNKNOWN);
      askToStop();
      request = null;
      enter(State.DISCARDING);
    }
  }

  private void grantNext(Request to) {
    long wanted = wanted(to);
    if (wanted == 0) {
      engine.matching.complete(to, length);
      discard();
      return;
    }
    // Two work requests cost more than copying a packet's worth.
    boolean small = wanted <= engine.sizing.copyBytes();
    long run = small ? Memory.COPY : engine.memory.map(to, arrived, wanted, Use.WRITE_TARGET);
    keyGiven = run > 0;
    grantOpen = true;
    allowed =
        keyGiven
            ? arrived + run
            : small ? wanted : Math.min(wanted, engine.memory.copiedUntil(to.payload));
    int flags = (keyGiven ? Wire.DIRECT : 0) | (allowed == wanted ? Wire.LAST : 0);
    Lease lease = to.payload.lease;
    connection()
        .control
        .addGrant(
            id,
            allowed - arrived,
            keyGiven ? lease.address : 0,
            keyGiven ? lease.remoteKey : 0,
            flags);
    connection().markReady();
  }

  private void finishIfWhole() {
    if (inTransit || state == State.WAITING || state == State.CLAIMED) {
      return;
    }
    if (request != null) {
      engine.matching.complete(request, length);
    }
    free();
  }

  private void giveUp(Request to) {
    engine.requests.end(
        to,
        Objects.requireNonNull(to.cancelled),
        Effect.UNKNOWN,
        "its message was given up half-way");
    drop();
  }

  private void askToStop() {
    if (inTransit && !eager && !stopAsked) {
      stopAsked = true;
      connection().control.add(Wire.STOP, id);
      connection().markReady();
    }
  }

  /** Frees it, or if data is still on its way, waits to throw that away. */
  private void disown() {
    if (inTransit && (eager || grantOpen)) {
      entry.remove();
      link.unlink();
      releaseStash();
      request = null;
      enter(State.DISCARDING);
    } else {
      free();
    }
  }

  private void leaveTransit() {
    if (inTransit) {
      inTransit = false;
      connection().transfers.remove(id);
    }
  }

  private void releaseStash() {
    if (stash != null) {
      engine.matching.stashes.give(stash, length);
      stash = null;
    }
  }

  private void free() {
    Connection from = connection();
    leaveTransit();
    releaseStash();
    entry.remove();
    link.unlink();
    enter(State.FREE);
    request = null;
    connection = null;
    lost = null;
    engine.matching.recycle(this);
    if (channel != Wire.REPLY) {
      from.flow.releaseMessage(eager ? length : 0);
    }
    from.onConsumed();
  }

  private void enter(State next) {
    engine.counters.add(Counter.UNEXPECTED_MESSAGES, unexpected(next) - unexpected(state));
    state = next;
  }

  private static long unexpected(State state) {
    return state == State.WAITING || state == State.CLAIMED ? 1 : 0;
  }
}
