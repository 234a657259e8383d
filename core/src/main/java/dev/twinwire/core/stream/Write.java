package dev.twinwire.core.stream;

import dev.twinwire.Effect;
import dev.twinwire.Result;
import dev.twinwire.Status;
import dev.twinwire.core.inspect.Probe;
import dev.twinwire.core.message.Exchange;
import dev.twinwire.core.operation.Requests;
import dev.twinwire.core.transmit.Outgoing;
import dev.twinwire.core.transmit.Packets;
import dev.twinwire.core.wire.Greeting;
import dev.twinwire.core.wire.PacketWriter;
import dev.twinwire.core.wire.Wire;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A write to a stream, or its end. A small one waits until it has credit for all its bytes, and is
 * copied into packets. A large one announces itself in pieces, each a send by rendezvous, and
 * leaves the lane to the next write when the last is announced.
 */
public final class Write extends Outgoing implements Exchange {
  /** Less room than this is not worth a frame, unless it is the last. */
  private static final int SMALLEST_FRAGMENT = 64;

  private final Streams streams;
  private @Nullable Outflow outflow;
  private boolean isEnd;
  private int pieces;
  private boolean lostPiece;

  Write(Requests requests, Streams streams) {
    super(requests);
    this.streams = streams;
  }

  long submit(Outflow to, boolean asEnd) {
    outflow = to;
    isEnd = asEnd;
    concern(to.outbox.connection, 0, payload.length());
    return to.outbox.submit(this);
  }

  long refuseAfterEnd(Outflow to) {
    concern(to.outbox.connection, 0, payload.length());
    end(Status.CLOSED, Effect.NONE, "the stream's output has been shut down");
    return id();
  }

  @Override
  protected boolean step() {
    Outflow out = Objects.requireNonNull(outflow);
    if (!outbox().connection.peerHas(Greeting.STREAMS)) {
      end(Status.REFUSED, Effect.NONE, Streams.PEER_HAS_NONE);
      return true;
    }
    if (isEnd && !out.endSent && !out.turnedDown) {
      return sendEnd(out, outbox().packets);
    }
    if (position() == length() || out.turnedDown) {
      awaitPeer();
      endIfSettled();
      return true;
    }
    return isSmall() ? copyNext(out, outbox().packets) : announceNext(out);
  }

  private boolean isSmall() {
    return length() <= streams.eagerBytes;
  }

  private boolean sendEnd(Outflow out, Packets packets) {
    if (!packets.reserve(Wire.ID_FRAME_BYTES, false)) {
      return false;
    }
    packets.writer.idFrame(Wire.STREAM_END, out.position);
    out.endSent = true;
    finish();
    return true;
  }

  private boolean copyNext(Outflow out, Packets packets) {
    int left = (int) (length() - position());
    if (left > out.credit) {
      hit(Probe.OUT_OF_STREAM_CREDITS);
      return false;
    }
    int least = Wire.ID_FRAME_BYTES + Math.min(left, SMALLEST_FRAGMENT);
    if (!(position() == 0 ? packets.reserve(least, false) : packets.reserveForFragment(least))) {
      return false;
    }
    PacketWriter writer = packets.writer;
    int bytes = Math.min(left, writer.room() - Wire.ID_FRAME_BYTES);
    if (!payload.copyOut(position(), writer.memory(), writer.payloadOffset(), bytes)) {
      loseMemory();
      return false;
    }
    writer.payloadFrame(Wire.STREAM_DATA, out.position, bytes);
    packets.markData();
    outbox().connection.tally.onSent(0, bytes);
    out.credit -= bytes;
    move(out, bytes);
    if (bytes == left) {
      finish();
    }
    return true;
  }

  private boolean announceNext(Outflow out) {
    long left = length() - position();
    // Equal pieces, so that a few bytes too many do not cost a round trip of their own.
    long bytes = Math.ceilDiv(left, Math.ceilDiv(left, streams.pieceBytes));
    if (out.pieces == Wire.MOST_PIECES
        || !streams.sender.announce(outbox(), this, payload, position(), bytes, out.position)) {
      return false;
    }
    out.pieces++;
    pieces++;
    move(out, bytes);
    if (bytes == left) {
      awaitPeer();
    }
    return true;
  }

  private void move(Outflow out, long bytes) {
    startMoving();
    advance(bytes);
    out.position += bytes;
  }

  @Override
  public void onSent(Result piece) {
    Outflow out = Objects.requireNonNull(outflow);
    out.pieces--;
    pieces--;
    if (hasEnded()) {
      return;
    }
    lostPiece |= !piece.isDone();
    if (piece.status().equals(Status.WITHDRAWN)) {
      hit(Probe.STREAM_TURNED_DOWN);
      out.turnedDown = true;
    } else if (!piece.isDone()) {
      loseMemory();
    }
    endIfSettled();
  }

  private void endIfSettled() {
    if (pieces > 0 || phase() != Phase.AWAITING_PEER) {
      return;
    }
    if (position() == length() && !lostPiece) {
      finish();
    } else if (Objects.requireNonNull(outflow).turnedDown) {
      end(
          Status.PEER_CLOSED,
          mayHaveHappened() ? Effect.UNKNOWN : Effect.NONE,
          "the peer is closing the connection, and reads no more");
    }
  }

  /** A small write that has begun needs only packets to finish, and has the grace for that. */
  @Override
  public void stop(Status cause) {
    if (position() == 0 && !cause.equals(Status.MEMORY_LOST)) {
      giveUp(cause);
    } else if (!isSmall()) {
      breakStream();
    }
  }

  private void loseMemory() {
    cancel(Status.MEMORY_LOST);
    breakStream();
  }

  private void breakStream() {
    hit(Probe.STREAM_BROKEN_BY_WRITE);
    outbox().connection.owner.fail(Status.CLOSED, "a write to its stream was given up half-way");
  }

  @Override
  protected Lane lane() {
    return Lane.STREAM;
  }

  /** A peer that has gone needs no end. */
  @Override
  protected boolean needsDelivery() {
    return !isEnd;
  }

  @Override
  protected boolean mayHaveHappened() {
    return position() > 0;
  }

  @Override
  protected String kind() {
    return isEnd ? "stream shutdown" : "stream write";
  }

  @Override
  protected void clear() {
    super.clear();
    outflow = null;
    isEnd = false;
    pieces = 0;
    lostPiece = false;
  }
}
