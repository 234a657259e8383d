package dev.twinwire.netty;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelOutboundBuffer;
import io.netty.channel.DefaultMessageSizeEstimator;
import io.netty.channel.FileRegion;
import io.netty.channel.socket.SocketChannelConfig;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.util.ArrayDeque;
import java.util.Queue;

/**
 * Moves a channel's flushed messages into its {@link SendBuffer}, and completes their promises.
 *
 * <p>A promise tells the user that the memory may be reused. So it succeeds as soon as the message
 * is in the send buffer, as on a socket, if the message was copied or nobody else can reach its
 * memory. Other large buffers are <i>borrowed</i>: they stay in Netty's queue until they have been
 * sent, while the messages behind them go ahead into the send buffer. They do not count against the
 * water marks meanwhile, or a writer that heeds those would have just one in flight.
 */
final class Outbound {
  /** The most of one buffer that goes into one write, so that a huge one shows progress. */
  private static final int WINDOW_BYTES = 1024 * 1024;

  private static final int SMALLEST_SEND_BUFFER_BYTES = 64 * 1024;

  /** A message that is wholly in the send buffer, and is done when so much has been sent. */
  private record Taken(long length, long doneAt, long uncounted) {}

  private final ChannelOutboundBuffer queue;
  private final Pipeline pipeline;
  private final SocketChannelConfig config;
  private final SendBuffer buffer;
  private final ChannelOutboundBuffer.MessageProcessor taker = this::take;

  /** The first messages of Netty's queue, apart from {@link #isBlank} ones. */
  private final Queue<Taken> taken = new ArrayDeque<>();

  private int toSkip;

  /** How much has been taken of the message behind those, and when that much is done. */
  private long offset;

  private long doneAt;
  private boolean borrowed = true;
  private boolean regionStoodStill;
  private boolean stopped;
  private boolean gaveUp;

  Outbound(TwinwireChannel channel, SendBuffer buffer) {
    queue = channel.unsafe().outboundBuffer();
    pipeline = (Pipeline) channel.pipeline();
    config = channel.config();
    this.buffer = buffer;
  }

  SendBuffer buffer() {
    return buffer;
  }

  /** Returns whether there are flushed messages that may still succeed. */
  boolean isBusy() {
    return !stopped && !queue.isEmpty();
  }

  /** Leaves the rest of the queue to Netty, which fails it. */
  void stop() {
    gaveUp |= isBusy();
    stopped = true;
  }

  /** Returns whether it was stopped with flushed messages left. */
  boolean hasGivenUp() {
    return gaveUp;
  }

  /**
   * Writes what it can, and returns whether it must be called again without news from the pipe.
   * Listeners run meanwhile, and may do anything to the channel.
   */
  boolean write() throws Exception {
    try {
      for (int round = 0; round < config.getWriteSpinCount(); round++) {
        regionStoodStill = false;
        IOException failure = buffer.pipe().writeFailure();
        if (failure == null && isBusy()) {
          toSkip = taken.size();
          queue.forEachFlushedMessage(taker);
          buffer.flush();
        }
        boolean anyDone = complete();
        if (!isBusy()) {
          return false;
        }
        if (failure != null) {
          throw failure;
        }
        if (!anyDone) {
          return regionStoodStill;
        }
      }
      return true;
    } catch (Exception | Error e) {
      stop();
      throw e;
    }
  }

  private boolean take(Object message) throws IOException {
    if (isBlank(message) || toSkip-- > 0) {
      return true;
    }
    if (!(message instanceof ByteBuf bytes ? takeBytes(bytes) : takeRegion((FileRegion) message))) {
      return false;
    }
    long uncounted = doneAt > 0 && isCountedInFull(offset) ? offset : 0;
    taken.add(new Taken(offset, doneAt, uncounted));
    pipeline.addPendingBytes(-uncounted);
    offset = 0;
    doneAt = 0;
    borrowed = true;
    return true;
  }

  /** The limit bounds how far the count is off while Netty removes the message. */
  private boolean isCountedInFull(long length) {
    return length <= config.getSendBufferSize()
        && DefaultMessageSizeEstimator.DEFAULT.equals(config.getMessageSizeEstimator());
  }

  /** Netty puts this one in place of a cancelled message, and leaves those out of a walk. */
  @SuppressWarnings("ReferenceEquality")
  private static boolean isBlank(Object message) {
    return message == Unpooled.EMPTY_BUFFER;
  }

  private boolean takeBytes(ByteBuf bytes) {
    while (offset < bytes.readableBytes()) {
      if (!hasRoom()) {
        return false;
      }
      int length = Math.min(bytes.readableBytes() - (int) offset, WINDOW_BYTES);
      for (MemorySegment part : Segments.of(bytes, bytes.readerIndex() + (int) offset, length)) {
        if (part.isNative() && part.byteSize() >= PoolAllocator.LARGE_BYTES) {
          lend(part, bytes);
        } else {
          buffer.copy(part);
        }
      }
      offset += length;
    }
    return true;
  }

  private void lend(MemorySegment part, ByteBuf bytes) {
    buffer.flush();
    if (offset == 0) {
      borrowed = !PoolByteBuf.isSoleReference(bytes);
    }
    buffer.lend(part, bytes.retain());
    if (borrowed) {
      doneAt = buffer.position();
    }
  }

  /** A region waits until it is first, so that its error fails no earlier message. */
  private boolean takeRegion(FileRegion region) throws IOException {
    if (!taken.isEmpty()) {
      return false;
    }
    while (region.transferred() < region.count()) {
      if (!hasRoom()) {
        return false;
      }
      regionStoodStill = !buffer.transfer(region);
      offset = region.transferred();
      if (regionStoodStill) {
        return false;
      }
    }
    return true;
  }

  private boolean hasRoom() {
    return buffer.hasRoom(Math.max(config.getSendBufferSize(), SMALLEST_SEND_BUFFER_BYTES));
  }

  /** Completes the promises that are due, and returns whether there were any. */
  private boolean complete() {
    boolean any = false;
    for (; isBusy(); any = true) {
      if (isBlank(queue.current())) {
        queue.remove();
        continue;
      }
      Taken first = taken.peek();
      if (first == null) {
        reportProgress(offset);
        break;
      }
      if (first.doneAt() > buffer.pipe().sentBytes()) {
        break;
      }
      reportProgress(taken.remove().length());
      queue.remove();
      // Netty has just taken those bytes off a second time.
      pipeline.addPendingBytes(first.uncounted());
    }
    return any;
  }

  private void reportProgress(long length) {
    long more = length - queue.currentProgress();
    if (more > 0) {
      queue.progress(more);
    }
  }
}
