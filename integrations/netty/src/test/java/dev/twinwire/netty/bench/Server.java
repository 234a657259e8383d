package dev.twinwire.netty.bench;

import io.netty.buffer.ByteBuf;
import io.netty.channel.ChannelFutureListener;
import io.netty.channel.ChannelHandler;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.ChannelOption;
import io.netty.channel.socket.ChannelInputShutdownEvent;
import io.netty.channel.socket.SocketChannel;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.function.Supplier;

/** Prints the ports of an echo and of a sink, and serves until its standard input ends. */
@SuppressWarnings("FutureReturnValueIgnored")
public final class Server {
  private Server() {}

  public static void main(String[] args) throws IOException {
    try (Transport transport = new Transport(args[0])) {
      System.out.println(listen(transport, Echo::new) + " " + listen(transport, Sink::new));
      System.in.transferTo(OutputStream.nullOutputStream());
    }
  }

  private static int listen(Transport transport, Supplier<ChannelHandler> handler) {
    var bound =
        transport
            .server()
            .childOption(ChannelOption.ALLOW_HALF_CLOSURE, true)
            .childHandler(
                new ChannelInitializer<SocketChannel>() {
                  @Override
                  protected void initChannel(SocketChannel channel) {
                    channel.pipeline().addLast(handler.get());
                  }
                })
            .bind(InetAddress.getLoopbackAddress(), 0);
    return ((InetSocketAddress) bound.syncUninterruptibly().channel().localAddress()).getPort();
  }

  private static final class Echo extends ChannelInboundHandlerAdapter {
    @Override
    public void channelRead(ChannelHandlerContext context, Object message) {
      context.writeAndFlush(message);
    }
  }

  /** Answers the end of its input with the number of bytes. */
  private static final class Sink extends ChannelInboundHandlerAdapter {
    private long bytes;

    @Override
    public void channelRead(ChannelHandlerContext context, Object message) {
      bytes += ((ByteBuf) message).readableBytes();
      ((ByteBuf) message).release();
    }

    @Override
    public void userEventTriggered(ChannelHandlerContext context, Object event) {
      if (event instanceof ChannelInputShutdownEvent) {
        context
            .writeAndFlush(context.alloc().buffer().writeLong(bytes))
            .addListener(ChannelFutureListener.CLOSE);
      }
    }
  }
}
