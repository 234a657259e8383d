package dev.twinwire.netty;

import static io.netty.channel.ChannelOption.AUTO_READ;
import static io.netty.channel.ChannelOption.CONNECT_TIMEOUT_MILLIS;
import static io.netty.channel.ChannelOption.SO_BACKLOG;
import static org.assertj.core.api.Assertions.assertThat;

import dev.twinwire.Worker;
import io.netty.bootstrap.Bootstrap;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelOption;
import io.netty.channel.ConnectTimeoutException;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.WriteBufferWaterMark;
import java.net.BindException;
import java.net.ConnectException;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.nio.channels.ClosedChannelException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

@SuppressWarnings("FutureReturnValueIgnored")
class ConnectTest extends OnBackends {
  private ChannelFuture tryToConnect(SocketAddress address) {
    return clientBootstrap.clone().handler(new End()).connect(address);
  }

  private SocketAddress silentServer() {
    serverBootstrap.option(AUTO_READ, false).option(SO_BACKLOG, 0);
    listen();
    return listener.localAddress();
  }

  @Test
  void bothEndsKnowTheirAddressesAndTheirPath() {
    connect();
    assertThat(client.channel.remoteAddress()).isEqualTo(listener.localAddress());
    assertThat(server.channel.localAddress()).isEqualTo(listener.localAddress());
    assertThat(server.channel.remoteAddress()).isEqualTo(client.channel.localAddress());
    assertThat(server.channel.parent()).isSameAs(listener);
    assertThat(((TwinwireChannel) client.channel).path()).isEqualTo(backend);
    assertThat(((TwinwireChannel) server.channel).path()).isEqualTo(backend);
  }

  @Test
  void aServerOnTheWildcardIsReachedByNameAndByTheWildcard() {
    Channel bound =
        serverBootstrap.childHandler(initializer(_ -> {})).bind(0).syncUninterruptibly().channel();
    int port = ((InetSocketAddress) bound.localAddress()).getPort();
    assertThat(Wait.causeOf(tryToConnect(InetSocketAddress.createUnresolved("localhost", port))))
        .isNull();
    assertThat(Wait.causeOf(tryToConnect(new InetSocketAddress(port)))).isNull();
  }

  @Test
  void aClosedPortRefusesAndCanBeBoundAgain() {
    connect();
    SocketAddress address = listener.localAddress();
    assertThat(Wait.causeOf(serverBootstrap.bind(address)))
        .isInstanceOf(BindException.class)
        .hasMessageStartingWith("Address already in use");

    listener.close().syncUninterruptibly();
    ChannelFuture refused = tryToConnect(address);
    assertThat(Wait.causeOf(refused)).isExactlyInstanceOf(ConnectException.class);
    assertThat(Wait.causeOf(refused.channel().closeFuture())).isNull();
    assertThat(Wait.causeOf(serverBootstrap.bind(address))).isNull();

    client.channel.writeAndFlush(client.next(10));
    server.awaitAllFrom(client);
  }

  @Test
  void aClientCannotChooseItsPort() {
    listen();
    SocketAddress local = new InetSocketAddress(Rig.ANY_PORT.getAddress(), 4711);
    assertThat(
            Wait.causeOf(
                clientBootstrap.handler(new End()).connect(listener.localAddress(), local)))
        .isInstanceOf(BindException.class);
  }

  @Test
  void aConnectTimesOutByTheChannelsOption() {
    reopen(settings -> settings.connectTimeout(Duration.ofMinutes(10)));
    clientBootstrap.option(CONNECT_TIMEOUT_MILLIS, 200);
    assertThat(Wait.causeOf(tryToConnect(silentServer())))
        .isInstanceOf(ConnectTimeoutException.class);
  }

  @Test
  void aConnectTimesOutByTheContextsSetting() {
    try (Rig patient = Rig.on(backend)) {
      reopen(settings -> settings.connectTimeout(Duration.ofMillis(200)));
      serverBootstrap = patient.server();
      assertThat(Wait.causeOf(tryToConnect(silentServer())))
          .isInstanceOf(ConnectTimeoutException.class);
    }
  }

  @Test
  void aPendingConnectCanBeCancelledOrClosed() {
    SocketAddress address = silentServer();
    ChannelFuture cancelled = tryToConnect(address);
    ChannelFuture closed = tryToConnect(address);
    Wait.until(() -> closed.channel().remoteAddress() != null);

    assertThat(cancelled.cancel(false)).isTrue();
    assertThat(Wait.causeOf(cancelled.channel().closeFuture())).isNull();
    closed.channel().close();
    assertThat(Wait.causeOf(closed)).isInstanceOf(ClosedChannelException.class);
  }

  @Test
  void aChildWhoseClientHasLeftReachesNoHandler() {
    BlockingQueue<Channel> children = new LinkedBlockingQueue<>();
    serverBootstrap.handler(
        new ChannelInboundHandlerAdapter() {
          @Override
          public void channelRead(ChannelHandlerContext context, Object child) {
            children.add((Channel) child);
          }
        });
    listen();
    ChannelFuture connect = tryToConnect(listener.localAddress());
    Wait.until(() -> !children.isEmpty());
    connect.channel().close();
    Rig.shutDown(rig.clients);

    Channel child = children.remove();
    End end = new End();
    child.pipeline().addLast(end);
    assertThat(Wait.causeOf(rig.children.register(child))).isNotNull();
    assertThat(child.closeFuture().isDone()).isTrue();
    assertThat(end.channel).isNull();
  }

  @Test
  void aFullWorkerRefusesClientsAndKeepsItsOwn() {
    reopen(settings -> settings.maxEndpoints(1));
    connect();
    assertThat(Wait.causeOf(tryToConnect(listener.localAddress())))
        .isInstanceOf(ConnectException.class)
        .hasMessageContaining("maxEndpoints");
    Bootstrap elsewhere = new Bootstrap().group(rig.newGroup(1)).channel(TwinwireChannel.class);
    assertThat(Wait.causeOf(elsewhere.handler(new End()).connect(listener.localAddress())))
        .isInstanceOf(ConnectException.class);
    client.channel.writeAndFlush(client.next(10));
    server.awaitAllFrom(client);
  }

  @Test
  void manyClientsAreSpreadOverTheChildrensLoops() {
    EventLoopGroup loops = rig.newGroup(4);
    serverBootstrap =
        new ServerBootstrap().group(rig.boss, loops).channel(TwinwireServerChannel.class);
    listen();
    List<End> clients = Stream.generate(End::new).limit(200).toList();
    clients.stream()
        .map(end -> clientBootstrap.clone().handler(end).connect(listener.localAddress()))
        .toList()
        .forEach(ChannelFuture::syncUninterruptibly);
    clients.forEach(end -> end.channel.writeAndFlush(end.next(40_000)));
    Stream.generate(this::accept).limit(200).forEach(end -> end.awaitAllFrom(clients.getFirst()));

    assertThat(rig.workers())
        .map(Worker::statistics)
        .map(statistics -> statistics.endpoints())
        .containsExactlyInAnyOrder(0L, 50L, 50L, 50L, 50L, 200L);
  }

  @Test
  void aChannelOnAnotherKindOfGroupIsToldWhatItNeeds() {
    try (Rig nio = Rig.onNio()) {
      for (Channel channel : List.of(new TwinwireChannel(), new TwinwireServerChannel())) {
        assertThat(Wait.causeOf(nio.clients.register(channel)))
            .isInstanceOf(IllegalStateException.class)
            .hasMessageContaining("TwinwireIoHandler.newFactory");
        assertThat(channel.isOpen()).isFalse();
      }
    }
  }

  @Test
  void aClosedContextFailsTheRegistrationAndLeavesTheLoopRunning() {
    rig.twinwire.close();
    assertThat(Wait.causeOf(tryToConnect(Rig.ANY_PORT))).hasMessageContaining("context is closed");
    assertThat(Wait.causeOf(rig.clients.submit(() -> {}))).isNull();
  }

  @Test
  void theUsualOptionsAreTakenAndKept() {
    assertKeeps(
        new TwinwireChannel(),
        Map.of(
            ChannelOption.TCP_NODELAY,
            false,
            ChannelOption.SO_KEEPALIVE,
            true,
            ChannelOption.SO_REUSEADDR,
            true,
            ChannelOption.SO_LINGER,
            3,
            ChannelOption.SO_SNDBUF,
            4096,
            ChannelOption.SO_RCVBUF,
            8192,
            ChannelOption.IP_TOS,
            16,
            ChannelOption.ALLOW_HALF_CLOSURE,
            true,
            ChannelOption.AUTO_CLOSE,
            false,
            ChannelOption.WRITE_BUFFER_WATER_MARK,
            new WriteBufferWaterMark(1, 2)));
    assertKeeps(
        new TwinwireServerChannel(),
        Map.of(SO_BACKLOG, 7, ChannelOption.SO_REUSEADDR, false, ChannelOption.SO_RCVBUF, 8192));
  }

  private static void assertKeeps(Channel channel, Map<ChannelOption<?>, Object> options) {
    assertThat(channel.config().setOptions(options)).isTrue();
    assertThat(channel.config().getOptions()).containsAllEntriesOf(options);
  }
}
