package dev.twinwire.core.stream;

import dev.twinwire.Result;
import dev.twinwire.core.memory.Payload;
import dev.twinwire.core.message.Exchange;
import dev.twinwire.core.message.Inbound;
import dev.twinwire.core.message.Receive;
import dev.twinwire.core.pool.Block;
import dev.twinwire.core.util.Chain;
import dev.twinwire.spi.internal.Bytes;
import java.lang.foreign.MemorySegment;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A stream's unread bytes, in order, and their memory. A piece takes its place when it is
 * announced, so bytes behind it wait until it has arrived.
 */
final class Backlog {
  private final Streams streams;
  private final Consumer<Result> onPieceEnded;
  private final Chain<Chunk> chunks = new Chain<>();
  private final Chain<Chunk> waiting = new Chain<>();

  /** The last chunk, if it is one for small writes. */
  private @Nullable Chunk tail;

  private long held;
  private boolean departed;

  Backlog(Streams streams, Consumer<Result> onPieceEnded) {
    this.streams = streams;
    this.onPieceEnded = onPieceEnded;
  }

  boolean isEmpty() {
    return chunks.isEmpty();
  }

  boolean isReadable() {
    Chunk head = chunks.first();
    return head != null && head.readable() > 0;
  }

  long available() {
    long bytes = 0;
    for (var at = chunks.firstLink(); at != null && at.owner().readable() > 0; at = at.next()) {
      bytes += at.owner().readable();
    }
    return bytes;
  }

  int waitingPieces() {
    return waiting.size();
  }

  boolean isWithinBudget() {
    return streams.hasRoom(held, 0);
  }

  /** Returns whether its own limit has room for the next piece, or without one for anything. */
  boolean hasOwnRoom() {
    Chunk next = waiting.first();
    return streams.hasOwnRoom(held, next == null ? 0 : next.weight());
  }

  int firstCapacity() {
    Chunk head = chunks.first();
    return head == null ? 0 : head.capacity;
  }

  long recount() {
    return chunks.toList().stream().filter(c -> c.announced == null).mapToLong(Chunk::weight).sum();
  }

  void append(MemorySegment from, long offset, int length) {
    for (int done = 0; done < length; ) {
      Chunk last = tail;
      if (last == null || last.filled == last.capacity) {
        last = streams.takeSmallChunk();
        tail = last;
        chunks.add(last.link);
        hold(last.weight());
      }
      int bytes = Math.min(length - done, last.capacity - last.filled);
      Bytes.copy(from, offset + done, last.memory, last.filled, bytes);
      last.filled += bytes;
      done += bytes;
    }
  }

  void append(Inbound announced) {
    announced.claim();
    Chunk piece = Chunk.forPiece(announced);
    chunks.add(piece.link);
    waiting.add(piece.waitLink);
    tail = null;
  }

  /** Asks for the pieces that the budget has room for, and for one that a reader waits for. */
  void fetch(boolean readerWaits) {
    for (Chunk next = waiting.first(); next != null; next = waiting.first()) {
      if (!streams.hasRoom(held, next.weight()) && !(readerWaits && next.equals(chunks.first()))) {
        return;
      }
      fetch(next);
    }
  }

  private void fetch(Chunk piece) {
    Inbound announced = Objects.requireNonNull(piece.announced);
    Block block = piece.capacity < Chunk.SMALL_BYTES ? null : streams.tryPool(piece.capacity);
    piece.memory =
        block == null ? MemorySegment.ofArray(new byte[piece.capacity]) : block.segment();
    piece.block = block;
    piece.announced = null;
    piece.waitLink.unlink();
    hold(piece.weight());
    Receive receive = streams.matching.startPart(new Fetch(piece));
    receive.payload.set(piece.memory, 0, piece.capacity, block);
    announced.attach(receive);
  }

  /**
   * Moves bytes out, and returns how many, or -1 if their destination is gone.
   *
   * @param sparesBuffers whether to stop before a chunk that {@link #take} could have
   */
  long copyTo(Payload to, boolean sparesBuffers) {
    long done = 0;
    for (Chunk head = chunks.first(); head != null && done < to.length(); head = chunks.first()) {
      if (head.readable() == 0 || (sparesBuffers && done > 0 && head.isWholeBuffer())) {
        break;
      }
      int bytes = (int) Math.min(head.readable(), to.length() - done);
      if (!to.copyIn(head.memory, head.taken, done, bytes)) {
        return -1;
      }
      head.taken += bytes;
      done += bytes;
      if (head.readable() == 0) {
        release(head);
      }
    }
    return done;
  }

  /** Gives the first chunk's block away, if it is whole. */
  @Nullable Block take() {
    Chunk head = chunks.first();
    if (head == null || !head.isWholeBuffer()) {
      return null;
    }
    Block block = Objects.requireNonNull(head.block);
    streams.onLeftPool(block);
    head.block = null;
    release(head);
    return block;
  }

  /** Drops what can never be read, now that nothing more arrives. Returns whether there was any. */
  boolean depart() {
    boolean cut = false;
    for (Chunk chunk : chunks.toList()) {
      cut |= chunk.readable() == 0;
      if (cut) {
        release(chunk);
      }
    }
    departed = true;
    streams.onDeparted(held);
    return cut;
  }

  void clear() {
    chunks.toList().forEach(this::release);
  }

  /** The receive of a piece that is still arriving keeps its block from being reused. */
  private void release(Chunk chunk) {
    chunk.link.unlink();
    if (chunk.announced != null) {
      chunk.waitLink.unlink();
      chunk.announced.drop();
      return;
    }
    hold(-chunk.weight());
    if (chunk.block != null) {
      streams.onLeftPool(chunk.block);
      chunk.block.free();
    } else if (!chunk.isPiece) {
      tail = chunk.equals(tail) ? null : tail;
      chunk.filled = 0;
      chunk.taken = 0;
      streams.giveBack(chunk);
    }
  }

  private void hold(long change) {
    held += change;
    streams.onHeld(change, departed);
  }

  private final class Fetch implements Exchange {
    private final Chunk piece;

    Fetch(Chunk piece) {
      this.piece = piece;
    }

    @Override
    public void onReceived(Result receive) {
      if (piece.link.isLinked()) {
        piece.filled = receive.isDone() ? piece.capacity : 0;
        onPieceEnded.accept(receive);
      }
    }
  }
}
