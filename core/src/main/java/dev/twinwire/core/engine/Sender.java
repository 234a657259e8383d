package dev.twinwire.core.engine;

import dev.twinwire.Effect;
import dev.twinwire.Status;
import dev.twinwire.core.cache.Use;
import dev.twinwire.core.flow.FlowControl;
import dev.twinwire.core.inspect.Probe;
import dev.twinwire.core.stats.Counter;
import dev.twinwire.core.wire.PacketWriter;
import dev.twinwire.core.wire.Protocol;
import dev.twinwire.core.wire.Wire;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/**
 * The sending half of messages, calls and replies.
 *
 * <p>A short message is one frame. A longer eager one is a BEGIN and its DATA. Any other sends only
 * its BEGIN, and serves the receiver's grants, by writes or by DATA. A sender never gives out a
 * key, so it pins nothing until it is matched, and can withdraw without waiting for its peer.
 */
final class Sender {
  /** Less room than this is not worth a DATA frame, unless it is the last. */
  private static final int SMALLEST_FRAGMENT = 64;

  private final Engine engine;
  private final Connection connection;
  private final Packets packets;
  private final FlowControl flow;
  private final int eagerBytes;
  private final boolean coalescing;

  Sender(Engine engine, Connection connection, Packets packets, FlowControl flow) {
    this.engine = engine;
    this.connection = connection;
    this.packets = packets;
    this.flow = flow;
    eagerBytes = engine.settings.eagerBytes();
    coalescing = engine.settings.coalescing();
  }

  /**
   * Sends a tagged message inline and ends it, if that can be done right now. It needs no payload.
   */
  boolean trySendInline(Request request, MemorySegment memory, long offset) {
    long length = request.length;
    if (!mayGoWhole(length) || !packets.postInline(request.tag, memory, offset, length)) {
      return false;
    }
    flow.spendMessage(length);
    engine.observer.departed(request.id());
    engine.counters.add(Counter.BYTES_COPIED, length);
    engine.counters.add(Counter.MESSAGES_SENT, 1);
    engine.requests.succeedUnqueued(request);
    return true;
  }

  /** Sends a tagged message as one frame and ends it, if that can be done right now. */
  boolean trySendWhole(Request request) {
    long length = request.length;
    int frameBytes = Wire.ID_FRAME_BYTES + (int) length;
    PacketWriter writer = packets.writer;
    if (!mayGoWhole(length) || !reserveForMessage(frameBytes) || writer.room() < frameBytes) {
      return false;
    }
    if (!engine.memory.copyOut(
        request.payload, 0, writer.memory(), writer.payloadOffset(), length)) {
      engine.requests.endLost(request, Effect.NONE);
      return true;
    }
    depart(request, length);
    writer.payloadFrame(Wire.MESSAGE, request.tag, (int) length);
    engine.requests.succeed(request);
    return true;
  }

  /** Does the next piece of a request at the head of its lane; false if that has to wait. */
  boolean step(Request request) {
    if (request.phase == Request.Phase.QUEUED) {
      if (request.channel != Wire.TAGGED || !mayGoWhole(request.length)) {
        return begin(request);
      }
      // It waits for a packet with room, and is cut up only if that is the endpoint's small
      // reserve.
      return reserveForMessage(Wire.ID_FRAME_BYTES + (int) request.length)
          && (trySendWhole(request) || begin(request));
    }
    if (request.position == request.limit) {
      return confirm(request);
    }
    return (request.grant & Wire.DIRECT) != 0 ? write(request) : stream(request);
  }

  void onGrant(long id, long length, long address, int key, int flags) {
    Request request = transfer(id);
    if (request == null) {
      return;
    }
    Protocol.require(
        request.phase == Request.Phase.AWAITING_GRANT
            && length <= request.length - request.position,
        "it granted what was not asked for");
    if (length == 0) {
      finish(request);
      return;
    }
    request.grant = flags;
    request.limit = request.position + length;
    request.remote = address - request.position;
    request.remoteKey = key;
    connection.outbox.resume(request);
  }

  void onStop(long id) {
    Request request = transfer(id);
    if (request != null) {
      withdraw(request, Status.WITHDRAWN);
    }
  }

  /** Gives a send up, unless its last frame is already written. */
  void withdraw(Request request, Status status) {
    if (request.phase == Request.Phase.FINISHING) {
      return;
    }
    if (request.phase != Request.Phase.QUEUED) {
      // It leaves after the writes already posted, so the receiver may take it as their end.
      connection.control.add(Wire.ABORT, request.id());
      connection.markReady();
    }
    if (request.position > 0) {
      engine.counters.hit(Probe.SEND_WITHDRAWN_IN_MID_TRANSFER);
    }
    request.verdict = status;
    finish(request);
  }

  /** Goes on with a request whose work has all completed. */
  void onDrained(Request request) {
    if (request.phase == Request.Phase.SETTLING) {
      connection.outbox.resume(request);
    } else if (request.phase == Request.Phase.FINISHING) {
      finish(request);
    }
  }

  private boolean begin(Request request) {
    boolean budgeted = request.channel != Wire.REPLY;
    if ((budgeted && !flow.mayBeginMessage()) || !reserveForMessage(Wire.BEGIN_FRAME_BYTES)) {
      return false;
    }
    long length = request.length;
    request.eager = length <= eagerBytes && (!budgeted || flow.maySendEagerly(length));
    depart(request, request.eager ? length : 0);
    packets.writer.begin(
        request.id(), request.tag, length, request.code, request.channel, request.eager);
    if (request.eager) {
      // It keeps the head of its lane, so that eager messages arrive one after the other.
      request.phase = Request.Phase.MOVING;
      request.grant = Wire.LAST;
      request.limit = length;
      finishIfEagerAndSent(request);
    } else {
      request.phase = Request.Phase.AWAITING_GRANT;
      request.queueLink.unlink();
    }
    return true;
  }

  private boolean mayGoWhole(long length) {
    int room = packets.packetBytes() - Wire.PACKET_HEADER_BYTES - Wire.ID_FRAME_BYTES;
    return length <= Math.min(eagerBytes, room)
        && flow.mayBeginMessage()
        && flow.maySendEagerly(length);
  }

  private boolean reserveForMessage(int frameBytes) {
    return (coalescing || packets.writer.isEmpty() || packets.flush())
        && packets.reserve(frameBytes, false);
  }

  /** Accounts for a message whose first frame is about to be written. */
  private void depart(Request request, long eagerLength) {
    if (request.channel != Wire.REPLY) {
      flow.spendMessage(eagerLength);
    }
    if (request.channel == Wire.TAGGED) {
      engine.observer.departed(request.id());
    } else if (request.channel == Wire.CALL) {
      connection.repliesDue++;
    } else {
      request.subject(ServedCall.class).onReplyBegun();
    }
    if (!packets.writer.isEmpty()) {
      engine.counters.hit(Probe.MESSAGES_COALESCED);
    }
    engine.counters.add(Counter.MESSAGES_SENT, 1);
    packets.markData();
  }

  /** Sends the next bytes as a DATA frame, gathered by the device if that is worth it. */
  private boolean stream(Request request) {
    long left = request.limit - request.position;
    if (!packets.reserveForFragment(
        Wire.ID_FRAME_BYTES + (int) Math.min(left, SMALLEST_FRAGMENT))) {
      return false;
    }
    boolean copy =
        request.eager
            || engine.sizing.maxScatter() < 2
            || request.length <= engine.sizing.copyBytes();
    long run =
        copy
            ? Memory.COPY
            : engine.memory.map(request, request.position, request.limit, Use.SOURCE);
    if (run == Memory.WAIT) {
      return false;
    }
    PacketWriter writer = packets.writer;
    if (run == Memory.COPY) {
      int bytes = (int) Math.min(left, writer.room() - Wire.ID_FRAME_BYTES);
      if (!engine.memory.copyOut(
          request.payload, request.position, writer.memory(), writer.payloadOffset(), bytes)) {
        withdraw(request, Status.MEMORY_LOST);
        return true;
      }
      writer.payloadFrame(Wire.DATA, request.id(), bytes);
      request.position += bytes;
      packets.markData();
      finishIfEagerAndSent(request);
    } else {
      int bytes =
          (int) Math.min(run, packets.packetBytes() - writer.length() - Wire.ID_FRAME_BYTES);
      writer.payloadHeader(Wire.DATA, request.id(), bytes);
      packets.appendByDevice(request, bytes);
      packets.flush();
    }
    return true;
  }

  private boolean write(Request request) {
    OneSided.Move move =
        connection.oneSided.move(
            request,
            request.limit,
            request.remote + request.position,
            request.remoteKey,
            Long.MAX_VALUE);
    if (move == OneSided.Move.MEMORY_LOST) {
      withdraw(request, Status.MEMORY_LOST);
    }
    return move != OneSided.Move.BLOCKED;
  }

  /** Tells the receiver that a grant's bytes are all there. */
  private boolean confirm(Request request) {
    Lease lease = request.payload.lease;
    if (lease.pin != null && request.outstanding > 0) {
      // A user's arena may close before the device has read it. That must not end in a success.
      request.phase = Request.Phase.SETTLING;
      request.queueLink.unlink();
    } else if (!lease.isIntact()) {
      withdraw(request, Status.MEMORY_LOST);
    } else if (!packets.reserve(Wire.ID_FRAME_BYTES, false)) {
      return false;
    } else {
      packets.writer.idFrame(Wire.SERVED, request.id());
      packets.markData();
      request.phase = Request.Phase.AWAITING_GRANT;
      request.queueLink.unlink();
      if ((request.grant & Wire.LAST) != 0) {
        finish(request);
      }
    }
    return true;
  }

  private void finishIfEagerAndSent(Request request) {
    if (request.eager && request.position == request.length) {
      finish(request);
    }
  }

  /** Ends a request that will post nothing more, now or when the device has let go of it. */
  private void finish(Request request) {
    request.phase = Request.Phase.FINISHING;
    request.queueLink.unlink();
    if (request.outstanding > 0) {
      return;
    }
    if (request.verdict == null) {
      engine.requests.succeed(request);
    } else if (request.verdict.equals(Status.MEMORY_LOST)) {
      engine.requests.endLost(request, Effect.NONE);
    } else {
      engine.requests.end(request, request.verdict, Effect.NONE, "");
    }
  }

  /** Returns the transfer that a peer's frame names; null if it has ended or been withdrawn. */
  private @Nullable Request transfer(long id) {
    Request request = engine.requests.pending(id);
    if (request == null) {
      engine.noteLateReply(id);
      return null;
    }
    Protocol.require(
        connection.equals(request.connection)
            && request.kind == Request.Kind.SEND
            && request.phase != Request.Phase.QUEUED,
        "it named a transfer that it was never told of");
    return request.verdict == null ? request : null;
  }
}
