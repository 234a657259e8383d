package dev.twinwire.netty;

import dev.twinwire.Buffer;
import dev.twinwire.ByteStream;
import dev.twinwire.Completion;
import dev.twinwire.Result;
import dev.twinwire.Worker;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/**
 * A connection's reads. Whenever nothing is left to read, a read of no bytes watches the stream. So
 * its end is noticed even while the channel does not read, as on Netty's native transports.
 */
final class Receiver {
  private static final int DISCARD_BYTES = 16 * 1024;

  private enum State {
    /** The handshake is under way. */
    UNSTARTED,
    /** Bytes wait to be read, or the worker has had no room for the watch. */
    UNWATCHED,
    WATCHED,
    ENDED
  }

  private final ByteStream stream;
  private final Runnable onChange;
  private final Runnable onBusy;
  private final Completion watch = this::onWatchEnd;
  private State state = State.UNSTARTED;
  private boolean discarding;
  private @Nullable IOException failure;

  Receiver(ByteStream stream, Runnable onChange, Runnable onBusy) {
    this.stream = stream;
    this.onChange = onChange;
    this.onBusy = onBusy;
  }

  void start() {
    state = State.UNWATCHED;
    advance();
  }

  boolean isReadable() {
    return state == State.UNWATCHED && stream.available() > 0;
  }

  @Nullable ByteBuf take(PoolAllocator pool, ByteBufAllocator allocator) {
    Buffer piece = stream.tryTake();
    if (piece == null) {
      return null;
    }
    advance();
    return pool.wrap(piece, allocator);
  }

  int read(ByteBuf target) {
    int count = 0;
    for (MemorySegment part : Segments.of(target, target.writerIndex(), target.writableBytes())) {
      long length = stream.available() > 0 ? stream.tryRead(part, 0, part.byteSize()) : 0;
      count += (int) length;
      if (length < part.byteSize()) {
        break;
      }
    }
    target.writerIndex(target.writerIndex() + count);
    advance();
    return count;
  }

  void discard() {
    discarding = true;
    advance();
  }

  void advance() {
    if (state != State.UNWATCHED) {
      return;
    }
    if (discarding) {
      dropAvailable();
    }
    if (stream.available() > 0) {
      return;
    }
    if (stream.read(MemorySegment.NULL, watch) == Worker.BUSY) {
      onBusy.run();
    } else {
      state = State.WATCHED;
    }
  }

  private void dropAvailable() {
    MemorySegment bin = null;
    while (stream.available() > 0) {
      Buffer piece = stream.tryTake();
      if (piece != null) {
        piece.close();
        continue;
      }
      if (bin == null) {
        bin = MemorySegment.ofArray(new byte[(int) Math.min(stream.available(), DISCARD_BYTES)]);
      }
      stream.tryRead(bin, 0, bin.byteSize());
    }
  }

  private void onWatchEnd(Result result) {
    if (state != State.WATCHED) {
      return;
    }
    if (!result.isDone()) {
      end(Failures.ofStream(result.status(), result.detail()));
    } else if (result.length() == ByteStream.END) {
      end(null);
    } else {
      start();
    }
    onChange.run();
  }

  void end(@Nullable IOException cause) {
    if (state != State.ENDED) {
      state = State.ENDED;
      failure = cause;
    }
  }

  boolean hasEnded() {
    return state == State.ENDED;
  }

  @Nullable IOException failure() {
    return failure;
  }
}
