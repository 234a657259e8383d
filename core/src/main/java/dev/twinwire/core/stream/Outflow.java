package dev.twinwire.core.stream;

import dev.twinwire.core.transmit.Outbox;
import dev.twinwire.core.wire.Protocol;
import dev.twinwire.core.wire.Wire;

/** The outgoing half of a stream: what its writes share. Their order is that of their lane. */
public final class Outflow {
  final Outbox outbox;

  /** How many bytes have been sent or announced. */
  long position;

  /** How many bytes of small writes the reader has room for. */
  int credit = Wire.STREAM_WINDOW_BYTES;

  /** How many pieces have been announced, and have not ended. */
  int pieces;

  boolean endSent;

  /** Whether the reader has turned a piece down, as it does when it closes. */
  boolean turnedDown;

  private boolean shut;

  public Outflow(Outbox outbox) {
    this.outbox = outbox;
  }

  /** Starts a write that has its memory, and returns its id. */
  public long submit(Write write) {
    return shut ? write.refuseAfterEnd(this) : write.submit(this, false);
  }

  /** Starts a write that is the stream's end, and returns its id. */
  public long shutDown(Write end) {
    shut = true;
    return end.submit(this, true);
  }

  public void onCredit(long bytes) {
    Protocol.require(
        bytes > 0 && bytes <= Wire.STREAM_WINDOW_BYTES - credit,
        "it returned stream credits that were never spent");
    credit += (int) bytes;
    outbox.connection.markReady();
  }
}
