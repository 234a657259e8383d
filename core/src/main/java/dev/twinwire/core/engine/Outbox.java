package dev.twinwire.core.engine;

import dev.twinwire.Effect;
import dev.twinwire.Status;
import dev.twinwire.core.inspect.Probe;
import dev.twinwire.core.util.Chain;
import dev.twinwire.core.wire.Wire;
import org.jspecify.annotations.Nullable;

/**
 * A connection's outgoing requests, and whose turn it is.
 *
 * <p>There are four lanes, each in order, so that none holds up another: messages (which may be out
 * of credits), replies (which need none), granted transfers, and one-sided operations. They take
 * turns of one work request each.
 */
final class Outbox {
  private static final int LANES = 4;

  private final Engine engine;
  private final Connection connection;

  /** Everything that has started and not ended, in order; a flush waits until it is first. */
  private final Chain<Request> pending = new Chain<>();

  private final Chain<Request> messages = new Chain<>();
  private final Chain<Request> replies = new Chain<>();
  private final Chain<Request> granted = new Chain<>();
  private final Chain<Request> operations = new Chain<>();
  private long sequence;
  private int turn;

  Outbox(Engine engine, Connection connection) {
    this.engine = engine;
    this.connection = connection;
  }

  int size() {
    return pending.size();
  }

  /** Returns whether a new message would be the next to leave. */
  boolean hasNoBacklog() {
    return messages.isEmpty() && replies.isEmpty() && granted.isEmpty() && operations.isEmpty();
  }

  /** Returns whether every request has ended and the peer's device has all their data. */
  boolean isDelivered() {
    return pending.isEmpty() && connection.sendQueue.confirmed() >= connection.packets.dataMark();
  }

  void add(Request request) {
    request.phase = Request.Phase.QUEUED;
    request.sequence = sequence++;
    pending.add(request.ownerLink);
    switch (request.kind) {
      case SEND -> (request.channel == Wire.REPLY ? replies : messages).add(request.queueLink);
      case FLUSH -> {}
      default -> operations.add(request.queueLink);
    }
    connection.markReady();
  }

  /** Queues a transfer that has something to do about a grant. */
  void resume(Request request) {
    request.phase = Request.Phase.MOVING;
    granted.add(request.queueLink);
    connection.markReady();
  }

  /** Hands the device all that it can take. The last packet may stay open. */
  void pump() {
    for (int idleTurns = 0; idleTurns < LANES && !hasNoBacklog(); turn = (turn + 1) % LANES) {
      long posted = connection.sendQueue.posted();
      idleTurns++;
      while (connection.sendQueue.posted() == posted && connection.lifecycle.isOpen() && step()) {
        idleTurns = 0;
      }
    }
  }

  /** Ends the flushes that have nothing left to wait for. */
  void completeFlushes() {
    for (Request first = pending.first();
        first != null && first.kind == Request.Kind.FLUSH;
        first = pending.first()) {
      if (first.phase == Request.Phase.QUEUED) {
        first.phase = Request.Phase.FINISHING;
        first.sequence = connection.packets.dataMark();
      }
      if (connection.sendQueue.confirmed() < first.sequence) {
        return;
      }
      engine.requests.succeed(first);
    }
  }

  /** Ends everything, once the queue pair is gone. */
  void failAll(Status status, String detail) {
    for (Request request = pending.first(); request != null; request = pending.first()) {
      if (request.position > 0) {
        engine.counters.hit(Probe.FAILED_IN_MID_TRANSFER);
      }
      boolean mayHaveHappened =
          switch (request.kind) {
            // No receive succeeds before the sender's last frame.
            case SEND -> request.phase == Request.Phase.FINISHING && request.verdict == null;
            case FLUSH -> true;
            default -> request.phase != Request.Phase.QUEUED;
          };
      Status asked = request.verdict != null ? request.verdict : request.cancelled;
      if (asked == null && !request.payload.lease.isIntact()) {
        // A device that notices the closed arena fails the whole connection.
        asked = Status.MEMORY_LOST;
      }
      engine.requests.end(
          request,
          asked != null ? asked : status,
          mayHaveHappened ? Effect.UNKNOWN : Effect.NONE,
          detail);
    }
  }

  private boolean step() {
    Request request =
        switch (turn) {
          case 0 -> unlessBehindOperation(messages.first());
          case 1 -> unlessBehindOperation(replies.first());
          case 2 -> granted.first();
          default -> operations.first();
        };
    if (request == null) {
      return false;
    }
    return request.kind == Request.Kind.SEND
        ? connection.sender.step(request)
        : connection.oneSided.step(request);
  }

  /** A message may announce a write or a window, so it does not overtake them. */
  private @Nullable Request unlessBehindOperation(@Nullable Request message) {
    Request operation = operations.first();
    return message != null && operation != null && operation.sequence < message.sequence
        ? null
        : message;
  }
}
