package dev.twinwire.core.transmit;

import dev.twinwire.Effect;
import dev.twinwire.Status;
import dev.twinwire.core.cache.Use;
import dev.twinwire.core.connection.Connection;
import dev.twinwire.core.inspect.Ledger;
import dev.twinwire.core.inspect.Probe;
import dev.twinwire.core.memory.Lease;
import dev.twinwire.core.operation.Request;
import dev.twinwire.core.operation.Requests;
import dev.twinwire.core.pool.Block;
import dev.twinwire.core.util.Chain;
import dev.twinwire.spi.WorkRequest;
import java.util.Locale;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A request that waits its turn in an {@link Outbox}. This is how the protocols hear from this
 * layer: of their turn, of their completed work, and of the connection's end.
 */
public abstract class Outgoing extends Request {
  /** Where it queues at first. */
  protected enum Lane {
    MESSAGES,
    REPLIES,
    OPERATIONS,
    STREAM,
    NONE
  }

  protected enum Phase {
    QUEUED("waits for its turn to be sent"),
    MOVING("is being sent"),
    AWAITING_PEER("waits for the peer to receive it"),
    SETTLING("waits for the device before it confirms the data"),
    FINISHING("waits for the device");

    private final String description;

    Phase(String description) {
      this.description = description;
    }
  }

  protected enum Move {
    POSTED,
    BLOCKED,
    MEMORY_LOST
  }

  /** Its place among all of its outbox's requests, and in a lane. */
  final Chain.Link<Outgoing> member = new Chain.Link<>(this);

  final Chain.Link<Outgoing> laneLink = new Chain.Link<>(this);

  private @Nullable Outbox outbox;
  private Phase phase = Phase.QUEUED;

  /** Its order among its outbox's requests. */
  private long sequence;

  /** How many bytes have been handed to the device. */
  private long position;

  /** How it will end, once the device has let go of its memory; null for a success. */
  private @Nullable Status verdict;

  protected Outgoing(Requests requests) {
    super(requests);
  }

  protected abstract Lane lane();

  /** Does its next piece, at the head of its lane; false if that has to wait. */
  protected abstract boolean step();

  /** Returns whether its step must wait until the device has completed all earlier work. */
  protected boolean needsIdleQueue() {
    return false;
  }

  /**
   * Returns whether a packet follows its last write, so that the device may start both together.
   */
  protected boolean isConfirmedByPacket() {
    return false;
  }

  /** Returns whether a close must count it as lost if it never leaves. */
  protected boolean needsDelivery() {
    return true;
  }

  /** Takes what completed work left in its buffer, if it is of a kind that leaves something. */
  protected void collect(Block buffer, long at, int bytes) {}

  /** Returns whether it can have had its effect, if the connection is lost now. */
  protected abstract boolean mayHaveHappened();

  /** Posts no more of it. One that is all posted ends as it would have. */
  public void stop(Status cause) {
    if (phase != Phase.FINISHING) {
      giveUp(cause);
    }
  }

  /** Ends it, now that it has finished and the device has let go of it. */
  protected void onFinished(@Nullable Status failure) {
    endAs(failure, Effect.NONE);
  }

  /** Returns the outbox that it has joined. */
  protected final Outbox outbox() {
    return Objects.requireNonNull(outbox);
  }

  protected final Phase phase() {
    return phase;
  }

  protected final long position() {
    return position;
  }

  protected final boolean isGivenUp() {
    return verdict != null;
  }

  /** Counts bytes as handed to the device, or takes them back. */
  protected final void advance(long bytes) {
    position += bytes;
  }

  /** Notes that it has begun. It keeps the head of its lane. */
  protected final void startMoving() {
    phase = Phase.MOVING;
  }

  /** Leaves its lane until {@link #resume}. */
  protected final void awaitPeer() {
    stepAside(Phase.AWAITING_PEER);
  }

  /** Leaves its lane until its outstanding work has completed. */
  protected final void settle() {
    stepAside(Phase.SETTLING);
  }

  protected final void resume() {
    startMoving();
    outbox().resume(this);
  }

  protected final void giveUp(Status cause) {
    verdict = cause;
    finish();
  }

  /** Posts nothing more, and ends now or when the device has let go of it. */
  protected final void finish() {
    stepAside(Phase.FINISHING);
    if (!payload.isInFlight()) {
      onFinished(verdict);
    }
  }

  protected final void endAs(@Nullable Status failure, Effect ifFailed) {
    if (failure == null) {
      succeed();
    } else if (failure.equals(Status.MEMORY_LOST)) {
      endLost(ifFailed);
    } else {
      end(failure, ifFailed, "");
    }
  }

  /** Posts one read or write for its next bytes, directly or through a bounce buffer. */
  protected final Move move(
      boolean read, long limit, long remoteAddress, int remoteKey, long remoteRun) {
    Packets packets = outbox().packets;
    SendQueue queue = packets.queue;
    boolean confirmed = isConfirmedByPacket();
    if (!packets.flush(confirmed) || !queue.hasRoomForBulk()) {
      return Move.BLOCKED;
    }
    Lease lease = payload.lease;
    long run = lease.map(position, limit, read ? Use.READ_TARGET : Use.SOURCE);
    if (run == Lease.WAIT) {
      return Move.BLOCKED;
    }
    WorkRequest work =
        read
            ? queue.blank().read(queue.workId, remoteAddress, remoteKey)
            : queue.blank().write(queue.workId, remoteAddress, remoteKey);
    long most = Math.min(Math.min(limit - position, remoteRun), queue.chunkBytes);
    int bytes;
    if (run == Lease.COPY) {
      Block bounce = queue.takeBuffer();
      if (bounce == null) {
        return Move.BLOCKED;
      }
      bytes = (int) Math.min(most, bounce.length());
      if (!read && !payload.copyOut(position, bounce.memory(), bounce.offset(), bytes)) {
        queue.abandonNext();
        return Move.MEMORY_LOST;
      }
      work.add(bounce.address(), bytes, bounce.localKey());
    } else {
      bytes = (int) Math.min(most, run);
      work.add(lease.address(), bytes, lease.localKey());
    }
    queue.attach(this, bytes);
    if (confirmed) {
      work.withMoreToCome();
    }
    return packets.postWork(work) ? Move.POSTED : Move.BLOCKED;
  }

  @Override
  protected final void onCancel(Status cause) {
    stop(cause);
    if (!hasEnded()) {
      allow(graceNanos());
    }
  }

  @Override
  protected void onEnded() {
    laneLink.unlink();
    leave(member);
  }

  @Override
  protected String waitsFor() {
    return phase.description + describeCredits();
  }

  @Override
  protected void clear() {
    super.clear();
    // Most messages leave without joining an outbox, and only there does the rest change.
    if (outbox != null) {
      outbox = null;
      phase = Phase.QUEUED;
      sequence = 0;
      position = 0;
      verdict = null;
    }
  }

  final void join(Outbox joined, long itsSequence) {
    outbox = joined;
    sequence = itsSequence;
  }

  final boolean isBehind(Outgoing other) {
    return other.sequence < sequence;
  }

  /** Goes on, now that its work has all completed. */
  final void onDrained() {
    if (phase == Phase.SETTLING) {
      resume();
    } else if (phase == Phase.FINISHING) {
      finish();
    }
  }

  /** Ends it, once the queue pair is gone. */
  final void onConnectionLost(Status cause, String text) {
    if (position > 0) {
      hit(Probe.FAILED_IN_MID_TRANSFER);
    }
    Status asked = verdict != null ? verdict : cancelled();
    if (asked == null && !payload.lease.isIntact()) {
      // A device that notices the closed arena fails the whole connection.
      asked = Status.MEMORY_LOST;
    }
    end(asked != null ? asked : cause, mayHaveHappened() ? Effect.UNKNOWN : Effect.NONE, text);
  }

  final String describeCredits() {
    if (outbox == null || (phase != Phase.QUEUED && phase != Phase.MOVING)) {
      return "";
    }
    Connection connection = outbox.connection;
    Ledger ledger = connection.flow.ledger();
    return " ("
        + connection.state().name().toLowerCase(Locale.ROOT)
        + ", with credits for "
        + ledger.packets().available()
        + " packets and "
        + ledger.messages().available()
        + " messages)";
  }

  private void stepAside(Phase next) {
    phase = next;
    laneLink.unlink();
  }
}
