package dev.twinwire.netty;

import static org.assertj.core.api.Assertions.assertThat;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.socket.SocketChannel;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicLong;

/**
 * One end of a connection. It checks what it reads against the {@link Pattern}, and takes notes.
 */
final class End extends ChannelInboundHandlerAdapter {
  final Pattern out = new Pattern();
  final List<Throwable> errors = new CopyOnWriteArrayList<>();
  final List<Object> events = new CopyOnWriteArrayList<>();
  final AtomicLong received = new AtomicLong();

  /** The buffers that were read while {@link #keeping}. */
  final List<ByteBuf> kept = new CopyOnWriteArrayList<>();

  volatile SocketChannel channel;
  volatile boolean keeping;
  volatile boolean inactive;
  private final Pattern in = new Pattern();

  @Override
  public void handlerAdded(ChannelHandlerContext context) {
    if (context.channel() instanceof SocketChannel socket) {
      channel = socket;
    }
  }

  @Override
  public void channelRead(ChannelHandlerContext context, Object message) {
    ByteBuf buffer = (ByteBuf) message;
    int length = buffer.readableBytes();
    if (!Arrays.equals(ByteBufUtil.getBytes(buffer), in.next(length))) {
      errors.add(new AssertionError("wrong bytes behind " + received));
    }
    if (keeping) {
      kept.add(buffer);
    } else {
      buffer.release();
    }
    received.addAndGet(length);
  }

  @Override
  public void userEventTriggered(ChannelHandlerContext context, Object event) {
    events.add(event);
  }

  @Override
  public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
    errors.add(cause);
  }

  @Override
  public void channelInactive(ChannelHandlerContext context) {
    inactive = true;
  }

  /** Returns the next bytes of what it writes, in a buffer from the channel's allocator. */
  ByteBuf next(int length) {
    return out.fill(channel.alloc().directBuffer(length), length);
  }

  <T> T onLoop(Callable<T> task) {
    return channel.eventLoop().submit(task).syncUninterruptibly().getNow();
  }

  void awaitAllFrom(End peer) {
    Wait.until(() -> received.get() >= peer.out.position() || inactive);
    assertThat(errors).isEmpty();
    assertThat(received).hasValue(peer.out.position());
  }

  void awaitInactive() {
    Wait.until(() -> inactive);
  }
}
