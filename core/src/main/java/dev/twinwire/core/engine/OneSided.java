package dev.twinwire.core.engine;

import dev.twinwire.Effect;
import dev.twinwire.Status;
import dev.twinwire.core.cache.Use;
import dev.twinwire.core.onesided.Descriptor;
import dev.twinwire.core.pool.Block;
import dev.twinwire.core.wire.Greeting;
import dev.twinwire.spi.Window;
import dev.twinwire.spi.WorkRequest;
import java.lang.foreign.ValueLayout;

/** Posts a connection's reads, writes, atomics and window binds, and the writes of a rendezvous. */
final class OneSided {
  enum Move {
    POSTED,
    BLOCKED,
    MEMORY_LOST
  }

  private final Engine engine;
  private final Connection connection;
  private final Packets packets;
  private final SendQueue queue;

  OneSided(Engine engine, Connection connection, Packets packets, SendQueue queue) {
    this.engine = engine;
    this.connection = connection;
    this.packets = packets;
    this.queue = queue;
  }

  /** Does the next piece of the request at the head of the lane; false if that has to wait. */
  boolean step(Request request) {
    if (request.kind == Request.Kind.BIND) {
      return bind(request);
    }
    Descriptor region = request.subject(Descriptor.class);
    Greeting peer = connection.handshake.peer();
    if (!region.isFor(peer.worker(), peer.connection())) {
      engine.requests.end(
          request,
          Status.REFUSED,
          Effect.NONE,
          "the descriptor is from another peer, for another connection, or from before a restart");
      return true;
    }
    if (request.kind != Request.Kind.READ && request.kind != Request.Kind.WRITE) {
      return atomic(request, region);
    }
    if (request.position < request.length) {
      long at = request.remote + request.position;
      Move move =
          move(request, request.length, region.addressAt(at), region.keyAt(at), region.runAt(at));
      if (move == Move.BLOCKED) {
        return false;
      }
      if (move == Move.MEMORY_LOST) {
        stop(request, Status.MEMORY_LOST);
        return true;
      }
      request.phase = Request.Phase.MOVING;
    }
    if (request.position == request.length) {
      finish(request);
    }
    return true;
  }

  /** Posts one read or write for a request's next bytes, directly or through a bounce buffer. */
  Move move(Request request, long limit, long remoteAddress, int remoteKey, long remoteRun) {
    if (!packets.flush() || !queue.hasRoomForBulk()) {
      return Move.BLOCKED;
    }
    boolean read = request.kind == Request.Kind.READ;
    long run =
        engine.memory.map(request, request.position, limit, read ? Use.READ_TARGET : Use.SOURCE);
    if (run == Memory.WAIT) {
      return Move.BLOCKED;
    }
    long id = WorkId.send(connection.serial);
    WorkRequest work =
        read
            ? engine.workRequest.read(id, remoteAddress, remoteKey)
            : engine.workRequest.write(id, remoteAddress, remoteKey);
    long most = Math.min(Math.min(limit - request.position, remoteRun), engine.sizing.chunkBytes());
    int bytes;
    if (run == Memory.COPY) {
      Block bounce = queue.takeBuffer();
      if (bounce == null) {
        return Move.BLOCKED;
      }
      bytes = (int) Math.min(most, bounce.length());
      if (!read
          && !engine.memory.copyOut(
              request.payload, request.position, bounce.memory(), bounce.offset(), bytes)) {
        queue.abandonNext();
        return Move.MEMORY_LOST;
      }
      work.add(bounce.address(), bytes, bounce.localKey());
    } else {
      bytes = (int) Math.min(most, run);
      work.add(request.payload.lease.address, bytes, request.payload.lease.localKey);
    }
    queue.attach(request, bytes);
    return packets.postWork() ? Move.POSTED : Move.BLOCKED;
  }

  /** Takes what completed work left in its buffer, if it is of a kind that leaves something. */
  void collect(Request request, Block buffer, long position, int bytes) {
    switch (request.kind) {
      case READ -> {
        if (!engine.memory.copyIn(
            buffer.memory(), buffer.offset(), request.payload, position, bytes)) {
          request.verdict = Status.MEMORY_LOST;
          finish(request);
        }
      }
      case COMPARE_AND_SWAP, FETCH_AND_ADD ->
          request.value = buffer.memory().get(ValueLayout.JAVA_LONG, buffer.offset());
      default -> {}
    }
  }

  /** Posts no more of a request. One that is all posted ends as it would have. */
  void stop(Request request, Status status) {
    if (request.phase != Request.Phase.FINISHING) {
      request.verdict = status;
      finish(request);
    }
  }

  /** Goes on with a request whose work has all completed. */
  void onDrained(Request request) {
    if (request.phase == Request.Phase.FINISHING) {
      finish(request);
    }
  }

  private boolean atomic(Request request, Descriptor region) {
    Block result = packets.flush() && queue.hasRoom() ? queue.takeBuffer() : null;
    if (result == null) {
      return false;
    }
    long id = WorkId.send(connection.serial);
    long address = region.addressAt(request.remote);
    int key = region.keyAt(request.remote);
    WorkRequest work =
        request.kind == Request.Kind.FETCH_AND_ADD
            ? engine.workRequest.fetchAndAdd(id, address, key, request.operand)
            : engine.workRequest.compareAndSwap(id, address, key, request.operand, request.swap);
    work.add(result.address(), Long.BYTES, result.localKey());
    return postOnly(request);
  }

  private boolean bind(Request request) {
    if (!packets.flush() || !queue.hasRoom()) {
      return false;
    }
    engine.workRequest.bind(WorkId.send(connection.serial), request.subject(Window.class));
    return postOnly(request);
  }

  /** Posts the only work of a request. */
  private boolean postOnly(Request request) {
    queue.attach(request, 0);
    if (!packets.postWork()) {
      return false;
    }
    finish(request);
    return true;
  }

  private void finish(Request request) {
    request.phase = Request.Phase.FINISHING;
    request.queueLink.unlink();
    if (request.outstanding > 0) {
      return;
    }
    Effect ifFailed = request.position > 0 ? Effect.UNKNOWN : Effect.NONE;
    if (Status.MEMORY_LOST.equals(request.verdict) || !request.payload.lease.isIntact()) {
      engine.requests.endLost(request, ifFailed);
    } else if (request.verdict != null) {
      engine.requests.end(request, request.verdict, ifFailed, "");
    } else {
      engine.requests.succeed(request);
    }
  }
}
