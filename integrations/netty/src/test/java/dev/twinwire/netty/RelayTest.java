package dev.twinwire.netty;

import static io.netty.channel.ChannelOption.ALLOW_HALF_CLOSURE;
import static io.netty.channel.ChannelOption.AUTO_READ;
import static io.netty.channel.ChannelOption.RECVBUF_ALLOCATOR;
import static io.netty.channel.ChannelOption.SO_BACKLOG;
import static org.assertj.core.api.Assertions.assertThat;

import io.netty.channel.ChannelFuture;
import io.netty.channel.EventLoop;
import io.netty.channel.FixedRecvByteBufAllocator;
import io.netty.channel.socket.ChannelInputShutdownEvent;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Channels whose endpoint is on another loop. */
@SuppressWarnings("FutureReturnValueIgnored")
class RelayTest extends OnBackends {
  private void connectWhileTheServerDoesNotAccept() {
    serverBootstrap.option(AUTO_READ, false);
    listen();
    client = dial();
  }

  private void acceptOne() {
    listener.read();
    server = accept();
  }

  @Test
  void aClientThatWaitedInTheBacklogGetsAFullChannel() {
    serverBootstrap.childOption(ALLOW_HALF_CLOSURE, true);
    connectWhileTheServerDoesNotAccept();
    client.channel.writeAndFlush(client.next(MIB)).syncUninterruptibly();
    acceptOne();

    WriteTest.writeEveryKind(client, server, 60);
    client.channel.shutdownOutput();
    Wait.until(() -> server.events.contains(ChannelInputShutdownEvent.INSTANCE));
    WriteTest.writeEveryKind(server, client, 60);
    server.onLoop(() -> server.channel.writeAndFlush(server.next(4 * MIB)));
    Rig.shutDown(rig.children);
    client.awaitInactive();
    client.awaitAllFrom(server);
  }

  @Test
  void aClientMayWriteAndLeaveBeforeItIsAccepted() {
    serverBootstrap.childOption(RECVBUF_ALLOCATOR, new FixedRecvByteBufAllocator(5000));
    connectWhileTheServerDoesNotAccept();
    client.channel.writeAndFlush(client.next(MIB)).syncUninterruptibly();
    Rig.shutDown(rig.clients);
    acceptOne();
    server.awaitInactive();
    server.awaitAllFrom(client);
  }

  @Test
  void clientsBeyondTheBacklogWaitUntilTheServerAccepts() {
    serverBootstrap.option(SO_BACKLOG, 1);
    connectWhileTheServerDoesNotAccept();
    ChannelFuture second = clientBootstrap.handler(new End()).connect(listener.localAddress());
    assertThat(second.awaitUninterruptibly(200)).isFalse();
    acceptOne();
    assertThat(server.channel.remoteAddress()).isEqualTo(client.channel.localAddress());
    assertThat(Wait.causeOf(second)).isNull();
  }

  @Test
  void aServerThatClosesResetsItsBacklog() {
    connectWhileTheServerDoesNotAccept();
    listener.close();
    client.awaitInactive();
    assertThat(client.errors).singleElement().isInstanceOf(IOException.class);
  }

  @Test
  void aChannelEndsWithTheLoopThatCarriesIt() {
    connectWhileTheServerDoesNotAccept();
    acceptOne();
    Rig.shutDown(rig.boss);
    server.awaitInactive();
    assertThat(server.errors.getFirst()).hasMessageContaining("loop that carried it");
    client.awaitInactive();
  }

  @Test
  void aChannelMovesBetweenLoopsInMidTransfer() {
    connect();
    for (EventLoop next : List.of(rig.clients.next(), rig.boss.next(), rig.children.next())) {
      server.channel.writeAndFlush(server.next(3 * MIB));
      client.channel.writeAndFlush(client.next(3 * MIB));
      client.channel.deregister().syncUninterruptibly();
      next.register(client.channel).syncUninterruptibly();
    }
    client.awaitAllFrom(server);
    server.awaitAllFrom(client);
  }
}
