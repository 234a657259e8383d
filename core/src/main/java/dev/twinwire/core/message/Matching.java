package dev.twinwire.core.message;

import dev.twinwire.Claim;
import dev.twinwire.Completion;
import dev.twinwire.Inbox;
import dev.twinwire.Status;
import dev.twinwire.core.inspect.Observer;
import dev.twinwire.core.match.PostedQueue;
import dev.twinwire.core.match.UnexpectedQueue;
import dev.twinwire.core.memory.Stashes;
import dev.twinwire.core.operation.Door;
import dev.twinwire.core.operation.Request;
import dev.twinwire.core.operation.RequestPool;
import dev.twinwire.core.operation.Requests;
import dev.twinwire.core.stats.Counters;
import dev.twinwire.core.util.Age;
import dev.twinwire.core.util.Chain;
import dev.twinwire.core.wire.Wire;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/** Brings a worker's receives and tagged messages together. */
public final class Matching {
  /** So that one flood does not keep its heap for ever. */
  private static final int MOST_SPARE_MESSAGES = 1 << 17;

  final RequestPool<Receive> receives;
  final Door door;
  final Stashes stashes;
  final Counters counters;
  final int copyBytes;
  Observer observer = new Observer() {};

  private final Requests requests;
  private final PostedQueue<Receive> posted;
  private final UnexpectedQueue<Inbound> unexpected;
  private final Chain<Inbound> claimed = new Chain<>();
  private final Chain<Inbound> free = new Chain<>();
  private @Nullable String deviceFailure;

  public Matching(
      Requests requests, Door door, Stashes stashes, Counters counters, int copyBytes, long salt) {
    this.requests = requests;
    this.door = door;
    this.stashes = stashes;
    this.counters = counters;
    this.copyBytes = copyBytes;
    receives = new RequestPool<>(requests, owner -> new Receive(owner, this));
    posted = new PostedQueue<>(salt);
    unexpected = new UnexpectedQueue<>(salt);
  }

  public void observe(Observer newObserver) {
    observer = newObserver;
  }

  /** Starts a user's discard or claim; null at the limit. */
  @Nullable Receive tryStart(Receive.Kind kind, Completion completion) {
    Receive request = receives.tryStart(completion);
    if (request != null) {
      request.become(kind);
    }
    return request;
  }

  /** Starts the receive of a call or a reply, which has no memory yet. It is never refused. */
  public Receive startPart(Exchange whole) {
    Receive receive = receives.start(Completion.IGNORE);
    receive.joinExchange(whole);
    return receive;
  }

  /** Matches or posts a user's receive, discard or claim, and returns its id. */
  long post(Receive request, @Nullable Source source, long tag, long mask) {
    request.lookFor(source, tag);
    Inbound message = find(source, tag, mask);
    if (message != null) {
      Source from = message.source();
      give(message, request);
      from.sendControl();
    } else if (source != null && !source.connection.takesWork()) {
      request.unpost(source.connection.refusal(), source.connection.detail());
    } else if (source == null && deviceFailure != null) {
      request.unpost(Status.DEVICE_FAILED, deviceFailure);
    } else {
      request.postIn(posted, source, mask);
    }
    return request.id();
  }

  @Nullable Inbound find(@Nullable Source source, long tag, long mask) {
    return unexpected.find(Source.keyOf(source), tag, mask);
  }

  Claim claim(Inbound message) {
    message.claim();
    message.waitIn(claimed);
    return new ClaimedMessage(this, message);
  }

  public void age(Age age) {
    posted.age(age);
  }

  /** Returns how many receives, discards and claims have not been delivered. Any thread. */
  public int liveReceives() {
    return receives.inUse();
  }

  /** Ends the posted requests that take any source. */
  public void unpostAnySource(Status status, String detail) {
    for (Request request : requests.live()) {
      if (request instanceof Receive receive && receive.connection() == null) {
        receive.unpost(status, detail);
      }
    }
  }

  /** Ends the requests that take any source, and from now on each that finds no message. */
  public void onDeviceFailed(String cause) {
    deviceFailure = cause;
    unpostAnySource(Status.DEVICE_FAILED, cause);
  }

  /** Handles a message that came in one frame. If a receive is posted, it is never stored. */
  public void onWhole(Source from, long tag, MemorySegment memory, long offset, int length) {
    long serial = announce(from, tag, length);
    Receive request = posted.take(from.connection.serial, tag);
    if (request == null || !request.is(Receive.Kind.RECEIVE)) {
      Inbound message = open(from, Wire.TAGGED, tag, length, true);
      message.onData(memory, offset, length);
      place(message, serial, request);
      return;
    }
    from.connection.flow.releaseMessage(length);
    request.takeWhole(from, tag, memory, offset, length);
  }

  /** Handles the beginning of a longer message. */
  public void onBegin(Inbound message) {
    Source from = message.source();
    long serial = announce(from, message.tag(), message.length());
    place(message, serial, posted.take(from.connection.serial, message.tag()));
  }

  /** Drops the messages from a connection that nobody has asked for. */
  public void dropUnexpected(Source from) {
    for (Inbound message = find(from, 0, Inbox.ANY_TAG);
        message != null;
        message = find(from, 0, Inbox.ANY_TAG)) {
      message.reportVanished();
      message.drop();
    }
  }

  public void dropClaimed() {
    claimed.toList().forEach(Inbound::drop);
  }

  /** Starts a message whose credits have been admitted. */
  public Inbound open(Source from, int channel, long tag, long length, boolean eager) {
    Inbound message = free.poll();
    if (message == null) {
      message = new Inbound(this);
    }
    message.open(from, channel, tag, length, eager);
    return message;
  }

  void recycle(Inbound message) {
    if (free.size() < MOST_SPARE_MESSAGES) {
      message.waitIn(free);
    }
  }

  private long announce(Source from, long tag, long length) {
    long serial = from.countTaggedArrival();
    observer.arrived(from.connection.endpoint, serial, tag, length);
    return serial;
  }

  private void place(Inbound message, long serial, @Nullable Receive request) {
    message.number(serial);
    if (request != null) {
      give(message, request);
    } else {
      unexpected.add(message.entry, message.source().connection.serial, message.tag());
    }
  }

  private void give(Inbound message, Receive request) {
    if (request.is(Receive.Kind.CLAIM)) {
      request.takeClaim(message.source(), claim(message));
    } else {
      message.attach(request);
    }
  }
}
