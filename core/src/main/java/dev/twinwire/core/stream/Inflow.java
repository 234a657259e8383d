package dev.twinwire.core.stream;

import static dev.twinwire.core.wire.Protocol.require;

import dev.twinwire.ByteStream;
import dev.twinwire.Effect;
import dev.twinwire.RequestFailedException;
import dev.twinwire.Result;
import dev.twinwire.Status;
import dev.twinwire.core.connection.Connection;
import dev.twinwire.core.inspect.Probe;
import dev.twinwire.core.memory.Payload;
import dev.twinwire.core.message.Inbound;
import dev.twinwire.core.pool.Block;
import dev.twinwire.core.transmit.ControlQueue;
import dev.twinwire.core.util.Chain;
import dev.twinwire.core.wire.Greeting;
import dev.twinwire.core.wire.Wire;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/**
 * The incoming half of a stream: its reads, and how much its writer may send.
 *
 * <p>While the budget has room, small writes are paid back and pieces are fetched as they come, so
 * a writer runs ahead of its reader as on a socket. Without room the same happens only for a reader
 * that has nothing else to read. So no stream waits for another, and none can hang.
 */
public final class Inflow {
  private final Streams streams;
  private final Connection connection;
  private final ControlQueue control;
  private final Backlog backlog;
  private final Chain<Read> reads = new Chain<>();
  private final Chain.Link<Inflow> starving = new Chain.Link<>(this);

  /** How many bytes have arrived or been announced. */
  private long position;

  private int owed;

  /** How much has come since the control queue had this mark; a piece counts as a window. */
  private long sinceMark;

  private long mark;
  private boolean ended;

  /** Whether bytes were announced that never came. */
  private boolean cut;

  public Inflow(Streams streams, Connection connection, ControlQueue control) {
    this.streams = streams;
    this.connection = connection;
    this.control = control;
    backlog = new Backlog(streams, this::onPieceEnded);
  }

  /** Starts a read that has its memory, and returns its id. */
  public long submit(Read read) {
    read.waitIn(reads, connection);
    advance();
    return read.id();
  }

  /** See {@link ByteStream#tryRead}. */
  public long tryRead(MemorySegment memory, long offset, long length) {
    Block block = streams.memory.check(memory, offset, length, true);
    if (!backlog.isReadable()) {
      letWriterGoOn(true);
      Status end = end();
      if (end != null && !end.equals(Status.DONE)) {
        throw new RequestFailedException(end, Effect.NONE, explain(end), null);
      }
      return end == null ? 0 : ByteStream.END;
    }
    Payload to = streams.scratch;
    to.set(memory, offset, length, block);
    long bytes = backlog.copyTo(to, true);
    to.release();
    onTaken();
    if (bytes < 0) {
      throw new RequestFailedException(
          Status.MEMORY_LOST, Effect.UNKNOWN, "its arena was closed during the read", null);
    }
    return bytes;
  }

  /** See {@link ByteStream#tryTake}. */
  public @Nullable Block tryTake() {
    Block block = backlog.take();
    if (block != null) {
      onTaken();
    }
    return block;
  }

  public long available() {
    // Whoever asks again and again is waiting to read.
    letWriterGoOn(!backlog.isReadable());
    return backlog.available();
  }

  public boolean isEmpty() {
    return backlog.isEmpty();
  }

  public void onBytes(long at, MemorySegment memory, long offset, int length) {
    arrive(at, length);
    require(length <= Wire.STREAM_WINDOW_BYTES - owed, "it wrote more than its stream's window");
    owed += length;
    requireAnswersTaken(length);
    connection.tally.onReceived(0, length);
    if (!connection.isCloseAskedFor()) {
      backlog.append(memory, offset, length);
    }
    advance();
  }

  /** Checks a piece's BEGIN, before anything is kept of it. */
  public void admitPiece(long at, long length, boolean eager) {
    require(
        !eager && length <= Wire.LONGEST_PIECE_BYTES && backlog.waitingPieces() < Wire.MOST_PIECES,
        "it announced more of its stream than it may");
    arrive(at, length);
    requireAnswersTaken(Wire.STREAM_WINDOW_BYTES);
  }

  public void onPiece(Inbound piece) {
    if (connection.isCloseAskedFor()) {
      piece.drop();
    } else {
      backlog.append(piece);
      advance();
      if (backlog.waitingPieces() > 0) {
        streams.counters.hit(Probe.STREAM_BUFFER_FULL);
      }
    }
  }

  public void onEnd(long at) {
    arrive(at, 0);
    ended = true;
    advance();
  }

  public void onCloseAskedFor() {
    backlog.clear();
    onTaken();
    advance();
  }

  /** Called once the pieces in transit have been lost. */
  public void onConnectionLost() {
    cut = backlog.depart();
    streams.feedStarved();
    advance();
    if (!backlog.isEmpty()) {
      streams.counters.hit(Probe.STREAM_OUTLIVED_ENDPOINT);
    }
  }

  /** Ends the reads that can end, and asks the writer for more. */
  public void advance() {
    for (Read read = reads.first(); read != null; read = reads.first()) {
      if (backlog.isReadable()) {
        read.finish(backlog.copyTo(read.payload, false));
        onTaken();
        continue;
      }
      Status end = end();
      if (end == null) {
        break;
      } else if (end.equals(Status.DONE)) {
        read.reachEnd();
      } else {
        read.end(end, Effect.NONE, explain(end));
      }
    }
    letWriterGoOn(!reads.isEmpty());
  }

  long recount() {
    return backlog.recount();
  }

  /**
   * Returns what it may hold beyond the budget: a piece, and a window in chunks that pieces cut.
   */
  long slack() {
    return backlog.firstCapacity()
        + Wire.STREAM_WINDOW_BYTES
        + (Wire.MOST_PIECES + 3L) * Chunk.SMALL_BYTES;
  }

  private void arrive(long at, long length) {
    require(!ended && at == position, "it wrote to its stream out of order, or after the end");
    position += length;
  }

  /**
   * A writer cannot get this far without a grant or a credit that was queued behind the mark. One
   * that goes on without hearing them would make that queue grow for ever.
   */
  private void requireAnswersTaken(int bytes) {
    sinceMark += bytes;
    if (sinceMark >= 4L * Wire.MOST_PIECES * Wire.STREAM_WINDOW_BYTES) {
      require(control.hasWrittenUpTo(mark), "it wrote on without waiting for our answers");
      mark = control.mark();
      sinceMark = 0;
    }
  }

  private void onPieceEnded(Result receive) {
    if (!receive.isDone()) {
      connection.owner.fail(Status.PEER_FAILED, "the peer gave up a write half-way");
    } else {
      advance();
    }
  }

  private void onTaken() {
    if (connection.isClosed()) {
      connection.owner.onConsumed();
    } else {
      letWriterGoOn(false);
    }
    streams.feedStarved();
  }

  void letWriterGoOn(boolean readerWaits) {
    if (!connection.isOpen()) {
      starving.unlink();
      return;
    }
    backlog.fetch(readerWaits);
    if (2 * owed >= Wire.STREAM_WINDOW_BYTES && (backlog.isEmpty() || backlog.isWithinBudget())) {
      control.add(Wire.STREAM_CREDIT, owed);
      owed = 0;
      connection.markReady();
    }
    boolean holdsWriterUp = backlog.waitingPieces() > 0 || 2 * owed >= Wire.STREAM_WINDOW_BYTES;
    if (!holdsWriterUp || !backlog.hasOwnRoom()) {
      starving.unlink();
    } else if (!starving.isLinked()) {
      streams.starved.add(starving);
    }
  }

  /** With nothing to read, returns how a read ends: done at the stream's end, or null to wait. */
  private @Nullable Status end() {
    if (connection.isCloseAskedFor()) {
      return Status.CLOSED;
    }
    if (connection.isHandshakeDone() && !connection.peerHas(Greeting.STREAMS)) {
      return Status.REFUSED;
    }
    boolean saidGoodbye = connection.isClosed() && connection.status().equals(Status.PEER_CLOSED);
    if (backlog.isEmpty() && !cut && (ended || saidGoodbye)) {
      return Status.DONE;
    }
    return connection.isClosed() ? connection.status() : null;
  }

  private String explain(Status end) {
    boolean unsupported = end.equals(Status.REFUSED) && connection.isHandshakeDone();
    return unsupported ? Streams.PEER_HAS_NONE : connection.detail();
  }
}
