package dev.twinwire.core.transmit;

import dev.twinwire.Effect;
import dev.twinwire.Status;
import dev.twinwire.core.connection.Connection;
import dev.twinwire.core.util.Chain;
import org.jspecify.annotations.Nullable;

/**
 * A connection's outgoing requests, and whose turn it is.
 *
 * <p>There are five lanes, each in order, so that none holds up another: messages (which may be out
 * of credits), replies (which need none), granted transfers, one-sided operations, and the stream.
 * They take turns of one work request each. One that is blocked keeps its place, so it has the
 * first claim on the next credit.
 */
public final class Outbox {
  private static final int LANES = 5;

  public final Connection connection;
  public final Packets packets;

  /** Everything that has started and not ended, in order; a flush waits until it is first. */
  private final Chain<Outgoing> pending = new Chain<>();

  private final Chain<Outgoing> messages = new Chain<>();
  private final Chain<Outgoing> replies = new Chain<>();
  private final Chain<Outgoing> granted = new Chain<>();
  private final Chain<Outgoing> operations = new Chain<>();
  private final Chain<Outgoing> stream = new Chain<>();

  /** The lanes, starting with the one that has gone longest without a turn. */
  private final int[] order = {0, 1, 2, 3, 4};

  private long sequence;
  private boolean delivered;

  public Outbox(Connection connection, Packets packets) {
    this.connection = connection;
    this.packets = packets;
    sequence = connection.origin;
  }

  public int size() {
    return pending.size();
  }

  /** Returns whether a new message would be the next to leave. */
  public boolean isClear() {
    return connection.isInService() && (pending.isEmpty() || hasNoBacklog());
  }

  /** Returns whether every request has ended and the peer's device has all their data. */
  public boolean isDelivered() {
    return pending.isEmpty() && packets.queue.confirmed() >= packets.dataMark();
  }

  /** Returns whether it is closed, and the peer's device had everything that was to be sent. */
  public boolean wasDelivered() {
    return delivered;
  }

  /** Queues a user's request and sets it moving, or ends it if it is too late. Returns its id. */
  public long submit(Outgoing request) {
    if (connection.takesWork()) {
      // Messages that still wait are blocked until the next poll, and so is one behind them.
      boolean mayMove = request.lane() != Outgoing.Lane.MESSAGES || messages.isEmpty();
      add(request);
      if (mayMove) {
        connection.owner.push();
      }
    } else {
      // Something was to be sent after the end, which only a close from here excuses.
      delivered &=
          request instanceof Flush || !request.needsDelivery() || connection.isCloseAskedFor();
      request.end(connection.refusal(), Effect.NONE, connection.detail());
    }
    return request.id();
  }

  /** Queues a request, which leaves with the next push or turn. */
  public void add(Outgoing request) {
    request.join(this, sequence++);
    pending.add(request.member);
    switch (request.lane()) {
      case MESSAGES -> messages.add(request.laneLink);
      case REPLIES -> replies.add(request.laneLink);
      case OPERATIONS -> operations.add(request.laneLink);
      case STREAM -> stream.add(request.laneLink);
      case NONE -> {}
    }
    connection.markReady();
  }

  /** Queues a transfer that has something to do about a grant. */
  void resume(Outgoing request) {
    granted.add(request.laneLink);
    connection.markReady();
  }

  /**
   * Posts the operations that are next and need an idle queue. While one waits for that, this
   * returns false and nothing else may be posted, or steady traffic would keep it waiting for ever.
   */
  public boolean makeWay() {
    for (Outgoing next = operations.first();
        next != null && next.needsIdleQueue() && connection.isOpen();
        next = operations.first()) {
      if (!next.step()) {
        return false;
      }
    }
    return true;
  }

  /** Hands the device all that it can take. The last packet may stay open. */
  public void pump() {
    int place = 0;
    while (place < LANES && !hasNoBacklog()) {
      int lane = order[place];
      if (takeTurn(lane)) {
        System.arraycopy(order, place + 1, order, place, LANES - 1 - place);
        order[LANES - 1] = lane;
        place = 0;
      } else {
        place++;
      }
    }
  }

  /** Ends the flushes that have nothing left to wait for. */
  public void completeFlushes() {
    while (pending.first() instanceof Flush flush) {
      if (!flush.step()) {
        return;
      }
    }
  }

  /** Ends what succeeded, once the send queue is settled. Nothing more can be delivered. */
  public void seal() {
    if (connection.isHandshakeDone()) {
      completeFlushes();
    }
    delivered =
        pending.toList().stream().noneMatch(Outgoing::needsDelivery)
            && packets.queue.confirmed() >= packets.dataMark();
  }

  /** Ends everything, once the queue pair is gone. */
  public void failAll(Status status, String detail) {
    for (Outgoing request = pending.first(); request != null; request = pending.first()) {
      request.onConnectionLost(status, detail);
    }
  }

  private boolean hasNoBacklog() {
    return messages.isEmpty()
        && replies.isEmpty()
        && granted.isEmpty()
        && operations.isEmpty()
        && stream.isEmpty();
  }

  /** Lets a lane go on until it has posted, and returns whether it got anywhere. */
  private boolean takeTurn(int lane) {
    long posted = packets.queue.posted();
    boolean moved = false;
    while (packets.queue.posted() == posted && connection.isOpen() && step(lane)) {
      moved = true;
    }
    return moved;
  }

  private boolean step(int lane) {
    Outgoing request =
        switch (lane) {
          case 0 -> unlessBehindOperation(messages.first());
          case 1 -> unlessBehindOperation(replies.first());
          case 2 -> granted.first();
          case 3 -> operations.first();
          default -> unlessBehindOperation(stream.first());
        };
    return request != null && request.step();
  }

  /** A message may announce a write or a window, so it does not overtake them. */
  private @Nullable Outgoing unlessBehindOperation(@Nullable Outgoing message) {
    Outgoing operation = operations.first();
    return message != null && operation != null && message.isBehind(operation) ? null : message;
  }
}
