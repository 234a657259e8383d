package dev.twinwire.tcp;

import dev.twinwire.tcp.pipe.Pipe;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * The writing half of a socket. Small things are staged and leave in one system call; large ones
 * are written from where they lie. (A gathering write would do both, but allocates for every buffer
 * that belongs to an arena.)
 *
 * <p>After a failed write it swallows everything, and it is the reading half that reports the end:
 * what the peer sent before it went must still be delivered.
 */
final class Output {
  private static final byte[] NOTHING = {};

  private final Pipe pipe;
  private final Buffers buffers;
  private Buffers.@Nullable Block block;
  private int staged;
  private int written;
  private boolean blocked;
  private boolean shut;
  private int padding;
  private byte[] lastWords = NOTHING;

  Output(Pipe pipe, Buffers buffers) {
    this.pipe = pipe;
    this.buffers = buffers;
  }

  /** Returns whether there is more to write as soon as the socket takes it. */
  boolean isBlocked() {
    return blocked;
  }

  /** Leaves the rest for the next pass, as if the socket were full. */
  void yieldTurn() {
    blocked = true;
  }

  /** Returns how many bytes can be staged before the next {@link #flush}. */
  int room() {
    return block().capacity() - staged;
  }

  void stage(byte[] bytes, int length) {
    MemorySegment.copy(bytes, 0, block().memory(), ValueLayout.JAVA_BYTE, staged, length);
    staged += length;
  }

  /** Stages the next bytes of a list, and returns whether its memory could be read. */
  boolean stage(Scatter source, int length) {
    boolean copied = source.gather(block().memory(), staged, length);
    if (copied) {
      staged += length;
    }
    return copied;
  }

  /** Writes what is staged, and returns whether the socket took it all. */
  boolean flush() {
    if (block != null && written < staged) {
      written += write(block.buffer().limit(staged).position(written));
      if (written < staged) {
        return false;
      }
    }
    release();
    return true;
  }

  /** Writes from a buffer, behind a successful {@link #flush}; returns how much was taken. */
  int write(ByteBuffer bytes) {
    int wanted = bytes.remaining();
    try {
      int taken = shut ? wanted : pipe.write(bytes);
      blocked = taken < wanted;
      return taken;
    } catch (IOException e) {
      shutDown();
      return wanted;
    }
  }

  /** Queues the last bytes of the stream, behind so many zeros. {@link #resume} sends them. */
  void conclude(int zeros, byte[] bytes) {
    padding = zeros;
    lastWords = bytes;
  }

  /** Writes all that is held here, and returns whether the socket took it. */
  boolean resume() {
    blocked = false;
    while (flush()) {
      if (padding > 0) {
        staged = Math.min(padding, room());
        block().memory().asSlice(0, staged).fill((byte) 0);
        padding -= staged;
      } else if (lastWords.length > 0) {
        stage(lastWords, lastWords.length);
        lastWords = NOTHING;
      } else {
        return true;
      }
    }
    return false;
  }

  /** Ends the stream, so that the peer reads its end behind what was written. */
  void shutDown() {
    if (!shut) {
      shut = true;
      blocked = false;
      try {
        pipe.shutdownOutput();
      } catch (IOException e) {
        // The connection is gone already, which is all that this call would have told the peer.
      }
    }
  }

  void release() {
    if (block != null) {
      buffers.giveBack(block);
      block = null;
      staged = 0;
      written = 0;
    }
  }

  private Buffers.Block block() {
    if (block == null) {
      block = buffers.borrow();
    }
    return block;
  }
}
