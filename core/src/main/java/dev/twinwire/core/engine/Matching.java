package dev.twinwire.core.engine;

import dev.twinwire.Claim;
import dev.twinwire.Effect;
import dev.twinwire.Inbox;
import dev.twinwire.Status;
import dev.twinwire.core.match.PostedQueue;
import dev.twinwire.core.match.UnexpectedQueue;
import dev.twinwire.core.util.Chain;
import dev.twinwire.core.wire.Wire;
import java.lang.foreign.MemorySegment;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Brings a worker's receives and tagged messages together. */
final class Matching {
  /** So that one flood does not keep its heap for ever. */
  private static final int MOST_SPARE_MESSAGES = 1 << 17;

  final Stashes stashes;

  private final Engine engine;
  private final PostedQueue<Request> posted;
  private final UnexpectedQueue<Inbound> unexpected;
  private final Chain<Inbound> claimed = new Chain<>();
  private final Chain<Inbound> free = new Chain<>();

  Matching(Engine engine, Stashes stashes, long salt) {
    this.engine = engine;
    this.stashes = stashes;
    posted = new PostedQueue<>(salt);
    unexpected = new UnexpectedQueue<>(salt);
  }

  /** Matches or posts a user's receive, discard or claim, and returns its id. */
  long post(Request request, @Nullable Connection source, long tag, long mask) {
    request.connection = source;
    request.tag = tag;
    Inbound message = find(source, tag, mask);
    if (message != null) {
      Connection from = message.connection();
      give(message, request);
      from.sendControl();
    } else if (source != null && !source.takesWork()) {
      unpost(request, source.lifecycle.refusal(), source.lifecycle.detail());
    } else if (source == null && engine.deviceFailure != null) {
      unpost(request, Status.DEVICE_FAILED, engine.deviceFailure);
    } else {
      request.phase = Request.Phase.POSTED;
      posted.add(request.posting, sourceOf(source), tag, mask);
      if (source != null) {
        source.receives.add(request.ownerLink);
      }
    }
    return request.id();
  }

  @Nullable Inbound find(@Nullable Connection source, long tag, long mask) {
    return unexpected.find(sourceOf(source), tag, mask);
  }

  Claim claim(Inbound message) {
    message.claim();
    claimed.add(message.link);
    return new ClaimedMessage(engine, message);
  }

  /** Ends a request that has not matched. */
  void unpost(Request request, Status status, String detail) {
    engine.observer.unposted(request.id());
    engine.requests.end(request, status, Effect.NONE, detail);
  }

  /** Ends those of these requests that are posted. */
  void unpostAll(List<Request> requests, Status status, String detail) {
    for (Request request : requests) {
      if (request.phase == Request.Phase.POSTED) {
        unpost(request, status, detail);
      }
    }
  }

  /** Ends the posted requests that take any source. */
  void unpostAnySource(Status status, String detail) {
    unpostAll(
        engine.requests.map.live().stream().filter(request -> request.connection == null).toList(),
        status,
        detail);
  }

  /** Handles a message that came in one frame. If a receive is posted, it is never stored. */
  void onWhole(Connection from, long tag, MemorySegment memory, long offset, int length) {
    long serial = announce(from, tag, length);
    Request request = posted.take(from.serial, tag);
    if (request == null || request.kind != Request.Kind.RECEIVE) {
      Inbound message = open(from, Wire.TAGGED, tag, length, true);
      message.onData(memory, offset, length);
      place(message, serial, request);
      return;
    }
    from.flow.releaseMessage(length);
    request.connection = from;
    request.tag = tag;
    request.length = length;
    if (engine.memory.copyIn(
        memory, offset, request.payload, 0, Math.min(length, request.payload.length))) {
      complete(request, length);
    } else {
      engine.requests.endLost(request, Effect.UNKNOWN);
    }
  }

  /** Handles the beginning of a longer message. */
  void onBegin(Inbound message) {
    Connection from = message.connection();
    long serial = announce(from, message.tag, message.length);
    place(message, serial, posted.take(from.serial, message.tag));
  }

  /** Ends a receive that has all it has room for. */
  void complete(Request request, long messageLength) {
    engine.requests.end(
        request,
        messageLength > request.payload.length ? Status.TRUNCATED : Status.DONE,
        Effect.COMPLETE,
        "");
  }

  /** Drops the messages from a connection that nobody has asked for. */
  void dropUnexpected(Connection from) {
    for (Inbound message = find(from, 0, Inbox.ANY_TAG);
        message != null;
        message = find(from, 0, Inbox.ANY_TAG)) {
      engine.observer.vanished(from, message.serial);
      message.drop();
    }
  }

  void dropClaimed() {
    claimed.toList().forEach(Inbound::drop);
  }

  Inbound open(Connection from, int channel, long tag, long length, boolean eager) {
    Inbound message = free.poll();
    if (message == null) {
      message = new Inbound(engine);
    }
    message.open(from, channel, tag, length, eager);
    return message;
  }

  void recycle(Inbound message) {
    if (free.size() < MOST_SPARE_MESSAGES) {
      free.add(message.link);
    }
  }

  private long announce(Connection from, long tag, long length) {
    engine.observer.arrived(from, from.taggedArrivals, tag, length);
    return from.taggedArrivals++;
  }

  private void place(Inbound message, long serial, @Nullable Request request) {
    message.serial = serial;
    if (request != null) {
      give(message, request);
    } else {
      unexpected.add(message.entry, message.connection().serial, message.tag);
    }
  }

  private void give(Inbound message, Request request) {
    if (request.kind != Request.Kind.CLAIM) {
      message.attach(request);
      return;
    }
    request.connection = message.connection();
    request.tag = message.tag;
    request.length = message.length;
    request.claim = claim(message);
    engine.requests.succeed(request);
  }

  private static long sourceOf(@Nullable Connection source) {
    return source == null ? PostedQueue.ANY_SOURCE : source.serial;
  }
}
