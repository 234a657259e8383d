package dev.twinwire.core.message;

import dev.twinwire.Effect;
import dev.twinwire.Status;
import dev.twinwire.core.cache.Use;
import dev.twinwire.core.inspect.Probe;
import dev.twinwire.core.match.UnexpectedQueue;
import dev.twinwire.core.memory.Lease;
import dev.twinwire.core.memory.Payload;
import dev.twinwire.core.stats.Counter;
import dev.twinwire.core.util.Chain;
import dev.twinwire.core.wire.Protocol;
import dev.twinwire.core.wire.Wire;
import dev.twinwire.spi.internal.Bytes;
import java.lang.foreign.MemorySegment;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The receiving half of one message, call or reply, from its first frame until it is consumed and
 * its last frame has come. It holds its sender's credits for that long. The object is reused.
 */
public final class Inbound {
  private enum State {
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

  /** Why a claimed message can no longer be had. */
  private record Loss(Status status, String detail) {}

  final UnexpectedQueue.Entry<Inbound> entry = new UnexpectedQueue.Entry<>(this);

  /** Its place among the free, the claimed, or its connection's waiting calls. */
  private final Chain.Link<Inbound> link = new Chain.Link<>(this);

  private final Matching matching;
  private State state = State.FREE;
  private @Nullable Source source;
  private long tag;
  private long length;
  private int channel;
  private int code;
  private long serial;
  private @Nullable Receive request;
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

  private @Nullable Loss lost;

  Inbound(Matching matching) {
    this.matching = matching;
  }

  Source source() {
    return Objects.requireNonNull(source);
  }

  public long tag() {
    return tag;
  }

  public long length() {
    return length;
  }

  /** Returns a call's handler, or the kind of a reply. */
  public int code() {
    return code;
  }

  public boolean isEager() {
    return eager;
  }

  /** Returns whether it was claimed, and can no longer be had. */
  public boolean isLost() {
    return lost != null;
  }

  public long serial() {
    return serial;
  }

  void open(Source from, int channel, long tag, long length, boolean eager) {
    source = from;
    this.channel = channel;
    this.tag = tag;
    this.length = length;
    this.eager = eager;
    id = 0;
    code = 0;
    serial = 0;
    arrived = 0;
    allowed = eager ? length : 0;
    keyGiven = false;
    grantOpen = false;
    stopAsked = false;
    enter(State.WAITING);
  }

  /** Takes the rest of a BEGIN, and makes it known by its id if more frames are to come. */
  public void track(long senderId, int itsCode) {
    id = senderId;
    code = itsCode;
    inTransit = length > 0;
    if (inTransit) {
      source().transfers.put(id, this);
    }
  }

  /** Gives it its place among its source's messages on its channel. */
  public void number(long place) {
    serial = place;
  }

  public void waitIn(Chain<Inbound> queue) {
    queue.add(link);
  }

  void reportVanished() {
    matching.observer.vanished(source().connection.endpoint, serial);
  }

  /** Keeps it for one taker, who is told at {@link #attach} if it has been lost meanwhile. */
  public void claim() {
    entry.remove();
    enter(State.CLAIMED);
  }

  /** Gives it to a receive or a discard. */
  public void attach(Receive to) {
    Source from = source();
    entry.remove();
    link.unlink();
    to.match(from, tag, length);
    if (lost != null) {
      to.end(lost.status(), Effect.NONE, lost.detail());
      free();
      return;
    }
    if (inTransit && arrived > 0) {
      matching.counters.hit(
          to.is(Receive.Kind.DISCARD)
              ? Probe.DISCARD_IN_MID_ARRIVAL
              : Probe.RECEIVE_IN_MID_ARRIVAL);
    }
    if (to.is(Receive.Kind.DISCARD)) {
      to.succeed();
      discard();
      return;
    }
    if (eager && !inTransit && channel == Wire.TAGGED && from.connection.isOpen()) {
      to.takeWhole(from, tag, Objects.requireNonNullElse(stash, Payload.EMPTY), 0, (int) length);
      free();
      return;
    }
    enter(State.RECEIVING);
    request = to;
    to.await(from, this);
    if (eager) {
      if (stash != null) {
        store(stash, 0, 0, arrived);
      }
      releaseStash();
      finishIfWhole();
    } else {
      if (to.payload.length() < length) {
        matching.counters.hit(Probe.TRUNCATED_RENDEZVOUS);
      }
      grantNext(to);
    }
  }

  /** Consumes it unread; its sender succeeds. */
  public void discard() {
    if (inTransit && !eager) {
      source().control.addGrant(id, 0, 0, 0, Wire.LAST);
    }
    disown();
  }

  /** Turns it down; a sender that is still waiting learns of that. */
  public void drop() {
    askToStop();
    disown();
  }

  public void onData(MemorySegment memory, long offset, int bytes) {
    Protocol.require(
        !keyGiven && bytes <= allowed - arrived, "it sent data that was not asked for");
    if (state == State.RECEIVING) {
      store(memory, offset, arrived, bytes);
    } else if (state != State.DISCARDING && bytes > 0) {
      if (stash == null) {
        stash = matching.stashes.take(length);
        countStashed(length);
      }
      Bytes.copy(memory, offset, stash, arrived, bytes);
    }
    arrived += bytes;
    if (eager && arrived == length) {
      leaveTransit();
      finishIfWhole();
    }
  }

  public void onServed() {
    Protocol.require(
        grantOpen && (keyGiven || arrived == allowed), "it confirmed data that it has not sent");
    source().connection.tally.onReceived(0, allowed - arrived);
    arrived = allowed;
    keyGiven = false;
    grantOpen = false;
    Receive to = request;
    if (to == null) {
      free();
      return;
    }
    boolean whole = arrived == wanted(to);
    if (whole) {
      leaveTransit();
    }
    if (!to.payload.lease.isIntact()) {
      to.endLost(Effect.UNKNOWN);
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
    matching.counters.hit(Probe.RECEIVE_STOPPED_IN_MID_TRANSFER);
    if (keyGiven) {
      askToStop();
    } else {
      giveUp(Objects.requireNonNull(request));
    }
  }

  /**
   * Handles the certainty that no more of it will come, and that its sender touches nothing more.
   */
  public void lose(Status status, String detail) {
    leaveTransit();
    switch (state) {
      case CLAIMED -> {
        matching.counters.hit(Probe.CLAIM_WITHDRAWN);
        lost = new Loss(status, detail);
        releaseStash();
        return;
      }
      case RECEIVING -> {
        Receive to = Objects.requireNonNull(request);
        to.end(Objects.requireNonNullElse(to.cancelled(), status), Effect.UNKNOWN, detail);
      }
      case WAITING -> {
        if (channel == Wire.TAGGED) {
          reportVanished();
        }
      }
      case DISCARDING, FREE -> {}
    }
    free();
  }

  private long wanted(Receive to) {
    return Math.min(length, to.payload.length());
  }

  /** Copies the bytes at a position of the message, as far as the receive has room for them. */
  private void store(MemorySegment from, long offset, long position, long bytes) {
    Receive to = Objects.requireNonNull(request);
    long fits = Math.clamp(wanted(to) - position, 0, bytes);
    if (!to.payload.copyIn(from, offset, position, fits)) {
      to.endLost(Effect.UNKNOWN);
      askToStop();
      request = null;
      enter(State.DISCARDING);
    }
  }

  private void grantNext(Receive to) {
    long wanted = wanted(to);
    if (wanted == 0) {
      to.complete();
      discard();
      return;
    }
    // Two work requests cost more than copying a packet's worth.
    boolean small = wanted <= matching.copyBytes;
    Lease lease = to.payload.lease;
    long run = small ? Lease.COPY : lease.map(arrived, wanted, Use.WRITE_TARGET);
    keyGiven = run > 0;
    grantOpen = true;
    allowed = keyGiven ? arrived + run : small ? wanted : Math.min(wanted, lease.copiedUntil());
    int flags = (keyGiven ? Wire.DIRECT : 0) | (allowed == wanted ? Wire.LAST : 0);
    long address = keyGiven ? lease.address() : 0;
    int key = keyGiven ? lease.remoteKey() : 0;
    source().control.addGrant(id, allowed - arrived, address, key, flags);
    source().connection.markReady();
  }

  private void finishIfWhole() {
    if (inTransit || state == State.WAITING || state == State.CLAIMED) {
      return;
    }
    if (request != null) {
      request.complete();
    }
    free();
  }

  private void giveUp(Receive to) {
    to.end(
        Objects.requireNonNull(to.cancelled()),
        Effect.UNKNOWN,
        "its message was given up half-way");
    drop();
  }

  private void askToStop() {
    if (inTransit && !eager && !stopAsked) {
      stopAsked = true;
      source().control.add(Wire.STOP, id);
      source().connection.markReady();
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
      source().transfers.remove(id);
    }
  }

  private void releaseStash() {
    if (stash != null) {
      matching.stashes.give(stash, length);
      countStashed(-length);
      stash = null;
    }
  }

  private void free() {
    Source from = source();
    leaveTransit();
    releaseStash();
    entry.remove();
    link.unlink();
    enter(State.FREE);
    request = null;
    source = null;
    lost = null;
    matching.recycle(this);
    if (Wire.costsCredits(channel)) {
      from.connection.flow.releaseMessage(eager ? length : 0);
    }
    from.connection.owner.onConsumed();
  }

  private void enter(State next) {
    if (Wire.costsCredits(channel)) {
      source().connection.tally.onUnexpected(unexpected(next) - unexpected(state));
    }
    state = next;
  }

  private void countStashed(long bytes) {
    if (Wire.costsCredits(channel)) {
      matching.counters.add(Counter.UNEXPECTED_BYTES, bytes);
    }
  }

  private static long unexpected(State state) {
    return state == State.WAITING || state == State.CLAIMED ? 1 : 0;
  }
}
