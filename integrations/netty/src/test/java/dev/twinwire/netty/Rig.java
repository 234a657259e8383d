package dev.twinwire.netty;

import static org.assertj.core.api.Assertions.assertThat;

import dev.twinwire.Settings;
import dev.twinwire.Twinwire;
import dev.twinwire.Worker;
import io.netty.bootstrap.Bootstrap;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.IoHandlerFactory;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.nio.NioIoHandler;
import io.netty.channel.socket.ServerSocketChannel;
import io.netty.channel.socket.SocketChannel;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import io.netty.channel.socket.nio.NioSocketChannel;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;

/** A transport with a boss, a children's and a clients' group. Its close ends and audits them. */
final class Rig implements AutoCloseable {
  static final InetSocketAddress ANY_PORT =
      new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);

  final Twinwire twinwire;
  final IoHandlerFactory factory;
  final Class<? extends SocketChannel> channelType;
  final Class<? extends ServerSocketChannel> serverChannelType;
  final EventLoopGroup boss;
  final EventLoopGroup children;
  final EventLoopGroup clients;
  private final List<EventLoopGroup> groups = new CopyOnWriteArrayList<>();
  private final List<TwinwireIoHandler> handlers = new CopyOnWriteArrayList<>();

  private Rig(Twinwire twinwire) {
    this.twinwire = twinwire;
    if (twinwire == null) {
      factory = NioIoHandler.newFactory();
      channelType = NioSocketChannel.class;
      serverChannelType = NioServerSocketChannel.class;
    } else {
      factory =
          executor -> {
            var handler =
                (TwinwireIoHandler) TwinwireIoHandler.newFactory(twinwire).newHandler(executor);
            handlers.add(handler);
            return handler;
          };
      channelType = TwinwireChannel.class;
      serverChannelType = TwinwireServerChannel.class;
    }
    boss = newGroup(1);
    children = newGroup(1);
    clients = newGroup(1);
  }

  static Rig on(String backend) {
    return on(Settings.builder().backend(backend));
  }

  static Rig on(Settings.Builder settings) {
    return new Rig(Twinwire.open(settings.build()));
  }

  static Rig onNio() {
    return new Rig(null);
  }

  EventLoopGroup newGroup(int threads) {
    EventLoopGroup group = new MultiThreadIoEventLoopGroup(threads, factory);
    groups.add(group);
    return group;
  }

  ServerBootstrap server() {
    return new ServerBootstrap().group(boss, children).channel(serverChannelType);
  }

  Bootstrap client() {
    return new Bootstrap().group(clients).channel(channelType);
  }

  /** Returns the workers that its loops have opened. */
  List<Worker> workers() {
    return handlers.stream().map(h -> h.loop).filter(Loop::isOpened).map(Loop::worker).toList();
  }

  static void shutDown(EventLoopGroup... all) {
    for (EventLoopGroup group : all) {
      var _ = group.shutdownGracefully(0, 30, TimeUnit.SECONDS);
    }
    for (EventLoopGroup group : all) {
      assertThat(group.terminationFuture().awaitUninterruptibly(30, TimeUnit.SECONDS)).isTrue();
    }
  }

  @Override
  public void close() {
    shutDown(groups.toArray(EventLoopGroup[]::new));
    if (twinwire != null) {
      twinwire.close();
      assertThat(twinwire.pinnedBytes()).as("pinned bytes").isZero();
    }
  }
}
