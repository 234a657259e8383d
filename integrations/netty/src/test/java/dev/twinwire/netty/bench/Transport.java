package dev.twinwire.netty.bench;

import dev.twinwire.Settings;
import dev.twinwire.Twinwire;
import dev.twinwire.netty.TwinwireChannel;
import dev.twinwire.netty.TwinwireIoHandler;
import dev.twinwire.netty.TwinwireServerChannel;
import io.netty.bootstrap.Bootstrap;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.channel.AdaptiveRecvByteBufAllocator;
import io.netty.channel.ChannelOption;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.epoll.EpollIoHandler;
import io.netty.channel.epoll.EpollServerSocketChannel;
import io.netty.channel.epoll.EpollSocketChannel;
import java.util.concurrent.TimeUnit;

/** One event loop of a contender, with default options unless its name says otherwise. */
final class Transport implements AutoCloseable {
  static final String EPOLL = "epoll";
  static final String EPOLL_LARGE_READS = "epoll-1m-reads";

  private final String name;
  private final Twinwire twinwire;
  private final EventLoopGroup group;

  Transport(String name) {
    this.name = name;
    twinwire =
        name.startsWith(EPOLL) ? null : Twinwire.open(Settings.builder().backend(name).build());
    group =
        new MultiThreadIoEventLoopGroup(
            1,
            twinwire == null
                ? EpollIoHandler.newFactory()
                : TwinwireIoHandler.newFactory(twinwire));
  }

  ServerBootstrap server() {
    ServerBootstrap server =
        new ServerBootstrap()
            .group(group)
            .channel(
                twinwire == null ? EpollServerSocketChannel.class : TwinwireServerChannel.class);
    if (name.equals(EPOLL_LARGE_READS)) {
      server.childOption(
          ChannelOption.RECVBUF_ALLOCATOR, new AdaptiveRecvByteBufAllocator(64, 2048, 1 << 20));
    }
    return server;
  }

  Bootstrap client() {
    return new Bootstrap()
        .group(group)
        .channel(twinwire == null ? EpollSocketChannel.class : TwinwireChannel.class);
  }

  @Override
  public void close() {
    group.shutdownGracefully(0, 10, TimeUnit.SECONDS).syncUninterruptibly();
    if (twinwire != null) {
      twinwire.close();
    }
  }
}
