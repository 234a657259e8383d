package dev.twinwire.core.engine;

import dev.twinwire.Completion;
import dev.twinwire.Effect;
import dev.twinwire.RemoteRegion;
import dev.twinwire.Right;
import dev.twinwire.Status;
import dev.twinwire.Worker;
import dev.twinwire.core.inspect.Probe;
import dev.twinwire.core.onesided.Descriptor;
import dev.twinwire.core.pool.Block;
import dev.twinwire.core.wire.Wire;
import dev.twinwire.spi.Capability;
import java.lang.foreign.MemorySegment;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Checks and starts a user's outgoing operations on one endpoint. Each method returns the request's
 * id, or {@link Worker#BUSY} at a limit.
 */
final class Submissions {
  private final Engine engine;
  private final Connection connection;
  private final int maxQueued;

  Submissions(Engine engine, Connection connection) {
    this.engine = engine;
    this.connection = connection;
    maxQueued = engine.settings.maxQueuedSends();
  }

  long send(long tag, MemorySegment memory, long offset, long length, Completion completion) {
    if (isFull(completion)) {
      return Worker.BUSY;
    }
    Block block = engine.memory.check(memory, offset, length, false);
    Request request = engine.requests.tryStart(Request.Kind.SEND, completion);
    if (request == null) {
      return Worker.BUSY;
    }
    address(request, tag, length);
    if (isClear() && connection.sender.trySendInline(request, memory, offset)) {
      return request.id();
    }
    request.payload.set(memory, offset, length, block);
    return send(request);
  }

  long send(long tag, List<MemorySegment> parts, Completion completion) {
    Request request =
        isFull(completion) ? null : engine.start(Request.Kind.SEND, parts, completion);
    if (request == null) {
      return Worker.BUSY;
    }
    address(request, tag, request.payload.length);
    return send(request);
  }

  long call(int handlerId, MemorySegment body, Completion completion) {
    return isFull(completion)
        ? Worker.BUSY
        : PendingCall.start(engine, connection, handlerId, body, completion);
  }

  /** Starts a read or a write. */
  long access(
      Request.Kind kind,
      MemorySegment memory,
      long offset,
      long length,
      RemoteRegion region,
      long regionOffset,
      Completion completion) {
    Descriptor.check(
        region, regionOffset, length, kind == Request.Kind.READ ? Right.READ : Right.WRITE);
    Request request =
        isFull(completion) ? null : engine.start(kind, memory, offset, length, completion);
    return aim(request, region, regionOffset, length);
  }

  long atomic(
      Request.Kind kind,
      RemoteRegion region,
      long offset,
      long operand,
      long swap,
      Completion completion) {
    Descriptor.check(region, offset, Long.BYTES, Right.ATOMIC);
    engine.require(Capability.ATOMICS, "atomics");
    Request request = isFull(completion) ? null : engine.start(kind, completion);
    if (request != null) {
      request.operand = operand;
      request.swap = swap;
    }
    return aim(request, region, offset, Long.BYTES);
  }

  long flush(Completion completion) {
    Request request = isFull(completion) ? null : engine.start(Request.Kind.FLUSH, completion);
    if (request == null) {
      return Worker.BUSY;
    }
    if (connection.lifecycle.wasDelivered()
        && connection.handshake.isDone()
        && !connection.closing.isAskedFor()
        && connection.lifecycle.status().equals(Status.PEER_CLOSED)) {
      // The peer got everything and left, which must not depend on how soon we noticed.
      request.connection = connection;
      engine.requests.succeed(request);
      return request.id();
    }
    return submit(request);
  }

  /** Queues a request that has been started, or ends it if it is too late. */
  long submit(Request request) {
    request.connection = connection;
    if (connection.takesWork()) {
      connection.outbox.add(request);
      connection.push();
    } else {
      Lifecycle lifecycle = connection.lifecycle;
      if (request.kind != Request.Kind.FLUSH) {
        lifecycle.noteUndelivered();
      }
      engine.requests.end(request, lifecycle.refusal(), Effect.NONE, lifecycle.detail());
    }
    return request.id();
  }

  private void address(Request request, long tag, long length) {
    request.connection = connection;
    request.channel = Wire.TAGGED;
    request.tag = tag;
    request.length = length;
  }

  private long send(Request request) {
    if (isClear() && connection.sender.trySendWhole(request)) {
      // Behind outstanding work, the packet stays open for the messages that follow.
      if (!connection.sendQueue.isIdle() || !connection.packets.flush()) {
        connection.markReady();
      }
      return request.id();
    }
    return submit(request);
  }

  private long aim(@Nullable Request request, RemoteRegion region, long offset, long length) {
    if (request == null) {
      return Worker.BUSY;
    }
    request.subject = region;
    request.remote = offset;
    request.length = length;
    return submit(request);
  }

  /** Returns whether a new message would be the next to leave. */
  private boolean isClear() {
    return connection.isInService() && connection.outbox.hasNoBacklog();
  }

  private boolean isFull(Completion completion) {
    engine.checkOpen(completion);
    boolean full = connection.outbox.size() + connection.pendingCalls.size() >= maxQueued;
    if (full) {
      engine.counters.hit(Probe.BACK_PRESSURE);
    }
    return full;
  }
}
