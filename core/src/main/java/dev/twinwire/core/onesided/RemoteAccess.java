package dev.twinwire.core.onesided;

import dev.twinwire.Effect;
import dev.twinwire.RemoteRegion;
import dev.twinwire.Status;
import dev.twinwire.core.operation.Requests;
import dev.twinwire.core.pool.Block;
import dev.twinwire.core.transmit.Outbox;
import dev.twinwire.core.transmit.Packets;
import dev.twinwire.core.transmit.SendQueue;
import dev.twinwire.core.wire.Greeting;
import dev.twinwire.spi.WorkRequest;
import java.lang.foreign.ValueLayout;
import java.util.Locale;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A read, a write or an atomic operation on a peer's exposed memory. */
public final class RemoteAccess extends OneSided {
  public enum Kind {
    WRITE,
    READ,
    COMPARE_AND_SWAP,
    FETCH_AND_ADD
  }

  private Kind kind = Kind.WRITE;
  private @Nullable Descriptor region;
  private long offset;
  private long operand;
  private long swap;
  private long found;

  public RemoteAccess(Requests requests) {
    super(requests);
  }

  public void setOperands(long first, long second) {
    operand = first;
    swap = second;
  }

  /** Queues it for a range that {@link Descriptor#check} has passed, and returns its id. */
  public long submit(Outbox outbox, Kind itsKind, RemoteRegion target, long at, long length) {
    kind = itsKind;
    region = (Descriptor) target;
    offset = at;
    concern(outbox.connection, 0, length);
    return outbox.submit(this);
  }

  @Override
  public long value() {
    return found;
  }

  @Override
  protected boolean step() {
    Descriptor target = Objects.requireNonNull(region);
    Greeting peer = Objects.requireNonNull(outbox().connection.peer());
    if (!target.isFor(peer.worker(), peer.connection())) {
      end(
          Status.REFUSED,
          Effect.NONE,
          "the descriptor is from another peer, for another connection, or from before a restart");
      return true;
    }
    if (kind != Kind.READ && kind != Kind.WRITE) {
      return postAtomic(outbox().packets, target.addressAt(offset), target.keyAt(offset));
    }
    if (position() < length()) {
      long at = offset + position();
      Move move =
          move(
              kind == Kind.READ,
              length(),
              target.addressAt(at),
              target.keyAt(at),
              target.runAt(at));
      if (move == Move.BLOCKED) {
        return false;
      }
      if (move == Move.MEMORY_LOST) {
        stop(Status.MEMORY_LOST);
        return true;
      }
      startMoving();
    }
    if (position() == length()) {
      finish();
    }
    return true;
  }

  @Override
  protected void collect(Block buffer, long at, int bytes) {
    switch (kind) {
      case READ -> {
        if (!payload.copyIn(buffer.memory(), buffer.offset(), at, bytes)) {
          giveUp(Status.MEMORY_LOST);
        }
      }
      case COMPARE_AND_SWAP, FETCH_AND_ADD ->
          found = buffer.memory().get(ValueLayout.JAVA_LONG, buffer.offset());
      case WRITE -> {}
    }
  }

  @Override
  protected void onEnded() {
    super.onEnded();
    if (kind == Kind.WRITE && position() > 0) {
      outbox().connection.tally.onSent(0, position());
    } else if (kind == Kind.READ && isDone()) {
      outbox().connection.tally.onReceived(0, position());
    }
  }

  @Override
  protected String kind() {
    return kind.name().toLowerCase(Locale.ROOT).replace('_', '-');
  }

  @Override
  protected void clear() {
    super.clear();
    kind = Kind.WRITE;
    region = null;
    offset = 0;
    setOperands(0, 0);
    found = 0;
  }

  private boolean postAtomic(Packets packets, long address, int key) {
    SendQueue queue = packets.queue;
    Block result = packets.flush() && queue.hasRoom() ? queue.takeBuffer() : null;
    if (result == null) {
      return false;
    }
    WorkRequest work =
        kind == Kind.FETCH_AND_ADD
            ? queue.blank().fetchAndAdd(queue.workId, address, key, operand)
            : queue.blank().compareAndSwap(queue.workId, address, key, operand, swap);
    return postOnly(packets, work.add(result.address(), Long.BYTES, result.localKey()));
  }
}
