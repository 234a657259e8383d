package dev.twinwire.netty;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/**
 * What a channel has in place of a socket. It is used on the channel's event loop, never blocks,
 * and tells its observer when the answer to one of its queries may have changed.
 */
sealed interface Pipe permits Connection, Relay {
  /** What a close does with the bytes that have not left yet. */
  enum Farewell {
    /** Delivers them, within {@code closeTimeout}, and the loop's termination waits for that. */
    DELIVER,
    /** Delivers them unless the loop terminates first: the user knows that writes have failed. */
    TRY,
    /** Drops them, and the peer sees a reset. */
    RESET
  }

  /** Appends memory to the stream, and releases its owner once nothing touches it any more. */
  void write(MemorySegment memory, ByteBuf owner);

  /** Returns the length of the stream's beginning whose writes have all succeeded. */
  long sentBytes();

  /** Returns the number of writes behind {@link #sentBytes}. */
  int pendingWrites();

  /** Returns why nothing more can be written; null while it can. */
  @Nullable IOException writeFailure();

  /** Ends the outgoing stream, behind all writes. */
  void shutdownOutput();

  /** Returns whether there are bytes to read. */
  boolean isReadable();

  /** Returns the next bytes if they fill a buffer of their own, and else null. */
  @Nullable ByteBuf take(ByteBufAllocator allocator);

  /** Moves bytes into the writable part of a buffer, and returns how many. */
  int read(ByteBuf target);

  /** Returns whether all has been read that will ever come. */
  boolean hasEnded();

  /** Returns why it {@link #hasEnded}; null if the peer ended its stream in order. */
  @Nullable IOException readFailure();

  /** Drops what has come and what will come, so that the peer's writes go on. */
  void discardInput();

  /** Closes it. Any thread. */
  void close(Farewell farewell);
}
