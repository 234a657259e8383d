package dev.twinwire.netty;

import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import io.netty.channel.ChannelPipeline;
import io.netty.channel.RecvByteBufAllocator;
import io.netty.channel.socket.ChannelInputShutdownEvent;
import io.netty.channel.socket.ChannelInputShutdownReadComplete;
import java.io.IOException;

/** Delivers a channel's bytes, and then their end, to its pipeline. */
@SuppressWarnings("deprecation") // Every transport drives RecvByteBufAllocator.Handle.
final class Inbound {
  private enum State {
    OPEN,
    /** The user has shut it down, and the pipeline has yet to hear of it. */
    SHUT_DOWN,
    ENDED
  }

  private final Channel channel;
  private final SocketConfig config;
  private volatile State state = State.OPEN;
  private boolean readPending;

  Inbound(Channel channel, SocketConfig config) {
    this.channel = channel;
    this.config = config;
  }

  void setReadPending(boolean pending) {
    readPending = pending;
  }

  boolean isShutdown() {
    return state != State.OPEN;
  }

  void shutdown(Pipe pipe) {
    if (state == State.OPEN) {
      state = State.SHUT_DOWN;
      pipe.discardInput();
    }
  }

  /** Returns whether there are bytes, and the pipeline wants them. */
  boolean canRead(Pipe pipe) {
    return (readPending || config.isAutoRead()) && hasBytes(pipe);
  }

  /** Returns whether the pipeline wants bytes, and some may still come. */
  boolean expectsMore(Pipe pipe) {
    return (readPending || config.isAutoRead()) && state == State.OPEN && !pipe.hasEnded();
  }

  private boolean hasBytes(Pipe pipe) {
    return state == State.OPEN && channel.isActive() && pipe.isReadable();
  }

  /** Reads for as long as the receive allocator says. */
  void read(Pipe pipe) {
    ChannelPipeline pipeline = channel.pipeline();
    RecvByteBufAllocator.Handle handle = channel.unsafe().recvBufAllocHandle();
    handle.reset(config);
    Throwable failure = null;
    try {
      do {
        ByteBuf bytes = next(pipe, handle);
        handle.incMessagesRead(1);
        readPending = false;
        pipeline.fireChannelRead(bytes);
      } while (hasBytes(pipe) && wantsMore(handle));
    } catch (RuntimeException | OutOfMemoryError e) {
      failure = e;
    }
    handle.readComplete();
    pipeline.fireChannelReadComplete();
    if (failure != null) {
      // An allocator that has failed would fail again on every turn.
      pipeline.fireExceptionCaught(failure);
      pipe.discardInput();
      end();
    }
  }

  private ByteBuf next(Pipe pipe, RecvByteBufAllocator.Handle handle) {
    ByteBuf whole = config.takesAnySize() ? pipe.take(config.getAllocator()) : null;
    if (whole != null) {
      handle.attemptedBytesRead(whole.readableBytes());
      handle.lastBytesRead(whole.readableBytes());
      return whole;
    }
    ByteBuf target = handle.allocate(config.getAllocator());
    try {
      handle.attemptedBytesRead(target.writableBytes());
      handle.lastBytesRead(pipe.read(target));
      return target;
    } catch (RuntimeException e) {
      target.release();
      throw e;
    }
  }

  /** The handle need not guess from a short read whether more has come: it has. */
  private static boolean wantsMore(RecvByteBufAllocator.Handle handle) {
    return handle instanceof RecvByteBufAllocator.ExtendedHandle extended
        ? extended.continueReading(() -> true)
        : handle.continueReading();
  }

  /** Tells the pipeline if the stream has ended. */
  void checkEnd(Pipe pipe) {
    if (state == State.SHUT_DOWN) {
      state = State.ENDED;
      channel.pipeline().fireUserEventTriggered(ChannelInputShutdownReadComplete.INSTANCE);
    } else if (state == State.OPEN && pipe.hasEnded()) {
      readPending = false;
      channel.pipeline().fireChannelReadComplete();
      IOException failure = pipe.readFailure();
      if (failure != null) {
        channel.pipeline().fireExceptionCaught(failure);
      }
      end();
    }
  }

  private void end() {
    state = State.ENDED;
    if (config.isAllowHalfClosure() && channel.isActive()) {
      channel.pipeline().fireUserEventTriggered(ChannelInputShutdownEvent.INSTANCE);
      channel.pipeline().fireUserEventTriggered(ChannelInputShutdownReadComplete.INSTANCE);
    } else {
      channel.unsafe().close(channel.unsafe().voidPromise());
    }
  }
}
