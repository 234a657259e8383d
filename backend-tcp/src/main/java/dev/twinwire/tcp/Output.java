package dev.twinwire.tcp;

import dev.twinwire.tcp.pipe.DirectPipe;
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
  /** Up to this size, copying a payload behind its header costs less than a system call. */
  static final int COPIED_BYTES = Buffers.LARGE_BYTES / 2;

  /** The same for a direct pipe, where it saves no more than one piece. */
  private static final int COPIED_DIRECT_BYTES = 1024;

  private static final byte[] NOTHING = {};

  private final Pipe pipe;
  private final @Nullable DirectPipe direct;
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
    this.direct = pipe instanceof DirectPipe each ? each : null;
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

  /** Returns whether a payload of this length had better be staged than written. */
  boolean prefersToStage(int length) {
    return length <= (direct == null ? COPIED_BYTES : COPIED_DIRECT_BYTES) && length <= room();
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
      written += writeStaged(block);
      if (written < staged) {
        return false;
      }
    }
    release();
    return true;
  }

  private int writeStaged(Buffers.Block from) {
    if (direct == null) {
      return write(from.buffer().limit(staged).position(written));
    }
    int at = written;
    for (int piece; at < staged && (piece = claim(direct, staged - at)) > 0; at += piece) {
      MemorySegment.copy(from.memory(), at, direct.memory(), direct.claimedAt(), piece);
      direct.commit();
    }
    return (shut ? staged : at) - written;
  }

  /**
   * Writes some of the next bytes of a list, behind a successful {@link #flush}.
   *
   * @return how many were taken, or -1 if the memory is gone
   */
  int write(Scatter source, int atMost) {
    if (direct != null) {
      int piece = claim(direct, atMost);
      if (piece > 0) {
        if (!source.gather(direct.memory(), direct.claimedAt(), piece)) {
          return -1;
        }
        direct.commit();
      }
      if (!shut) {
        return piece;
      }
    }
    ByteBuffer view = source.view(atMost);
    if (view == null) {
      return -1;
    }
    try {
      int taken = write(view);
      source.advance(taken);
      return taken;
    } catch (IllegalStateException e) {
      // Another thread closed the arena just now.
      return -1;
    }
  }

  /** Writes a {@link WholeSend}, or nothing if it takes more than a piece or its memory is gone. */
  boolean writeWhole(Work send, int sequence, int acknowledged) {
    int bytes = WholeSend.HEADER_BYTES + send.length;
    if (direct == null || block != null || claim(direct, bytes) < bytes) {
      return false;
    }
    MemorySegment memory = direct.memory();
    int at = direct.claimedAt();
    int payload = at + WholeSend.HEADER_BYTES;
    if (send.isInline) {
      MemorySegment.copy(send.inline, 0, memory, ValueLayout.JAVA_BYTE, payload, send.length);
    } else {
      send.scatter.rewind();
      if (!send.scatter.gather(memory, payload, send.length)) {
        return false;
      }
    }
    WholeSend.writeHeader(memory, at, sequence, acknowledged);
    direct.commit();
    return true;
  }

  /** Returns the length of the piece, or 0 if the pipe is full or shut. */
  private int claim(DirectPipe to, int bytes) {
    try {
      int piece = shut ? 0 : to.claim(bytes);
      blocked = piece == 0 && !shut;
      return piece;
    } catch (IOException e) {
      shutDown();
      return 0;
    }
  }

  private int write(ByteBuffer bytes) {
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
