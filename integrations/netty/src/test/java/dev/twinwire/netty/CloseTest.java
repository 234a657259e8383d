package dev.twinwire.netty;

import static io.netty.channel.ChannelOption.ALLOW_HALF_CLOSURE;
import static io.netty.channel.ChannelOption.AUTO_READ;
import static io.netty.channel.ChannelOption.RECVBUF_ALLOCATOR;
import static io.netty.channel.ChannelOption.SO_LINGER;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import io.netty.buffer.ByteBuf;
import io.netty.channel.ChannelFuture;
import io.netty.channel.FixedRecvByteBufAllocator;
import io.netty.channel.socket.ChannelInputShutdownEvent;
import io.netty.channel.socket.ChannelInputShutdownReadComplete;
import java.io.IOException;
import java.net.SocketException;
import java.nio.channels.ClosedChannelException;
import java.time.Duration;
import org.junit.jupiter.api.Test;

@SuppressWarnings("FutureReturnValueIgnored")
class CloseTest extends OnBackends {
  @Test
  void aCloseRightBehindAFlushLosesNothing() {
    listen();
    for (int length : new int[] {1, 100_000, 12 * MIB}) {
      End writer = dial();
      End reader = accept();
      ByteBuf buffer = writer.next(length);
      ChannelFuture write =
          writer.onLoop(() -> {
            ChannelFuture flushed = writer.channel.writeAndFlush(buffer);
            writer.channel.close();
            assertThat(writer.channel.isOpen()).isFalse();
            return flushed;
          });
      reader.awaitInactive();
      reader.awaitAllFrom(writer);
      assertThat(Wait.causeOf(write)).isNull();
      writer.awaitInactive();
    }
  }

  @Test
  void aShutdownOfTheGroupRightBehindAFlushLosesNothing() {
    connect();
    ChannelFuture write = client.channel.writeAndFlush(client.next(12 * MIB));
    client.onLoop(() -> null);
    Rig.shutDown(rig.clients);
    assertThat(write.isSuccess()).isTrue();
    assertThat(client.inactive).isTrue();
    server.awaitInactive();
    server.awaitAllFrom(client);
  }

  @Test
  void aShutdownOfTheOutputRightBehindAFlushLosesNothingAndLeavesTheInputOpen() {
    serverBootstrap.childOption(ALLOW_HALF_CLOSURE, true);
    connect();
    client.channel.writeAndFlush(client.next(12 * MIB));
    ChannelFuture shutdown = client.channel.shutdownOutput();
    assertThat(
            Wait.causeOf(client.channel.writeAndFlush(client.channel.alloc().buffer().writeInt(1))))
        .isInstanceOf(ClosedChannelException.class);
    assertThat(Wait.causeOf(shutdown)).isNull();
    Wait.until(() -> server.events.size() == 2);
    assertThat(server.events)
        .containsExactly(
            ChannelInputShutdownEvent.INSTANCE, ChannelInputShutdownReadComplete.INSTANCE);
    server.awaitAllFrom(client);

    server.channel.writeAndFlush(server.next(MIB));
    client.awaitAllFrom(server);
  }

  @Test
  void whatAClosedPeerWroteCanStillBeRead() {
    serverBootstrap.childOption(AUTO_READ, false);
    connect();
    client.channel.writeAndFlush(client.next(2 * MIB)).syncUninterruptibly();
    Rig.shutDown(rig.clients);
    assertThat(server.channel.isActive()).isTrue();

    server.onLoop(() -> {
      server.channel.config().setAutoRead(true);
      return server.channel.writeAndFlush(server.next(MIB));
    });
    server.awaitInactive();
    server.awaitAllFrom(client);
  }

  @Test
  void aPeerThatDoesNotReadHoldsUpNeitherTheCloseNorTheShutdown() {
    reopen(settings -> settings.closeTimeout(Duration.ofMinutes(10)));
    serverBootstrap.childOption(AUTO_READ, false);
    connect();
    ByteBuf buffer = client.next(12 * MIB);
    ChannelFuture write = client.channel.writeAndFlush(buffer);
    assertThat(Wait.causeOf(client.channel.close())).isNull();
    assertThat(Wait.causeOf(write)).isInstanceOf(ClosedChannelException.class);
    assertThat(buffer.refCnt()).as("references for the writes in flight").isPositive();

    Rig.shutDown(rig.clients);
    assertThat(buffer.refCnt()).isZero();
  }

  @Test
  void twoEndsThatCloseOnFullBuffersDoNotWaitForEachOther() {
    serverBootstrap.childOption(AUTO_READ, false).childOption(SO_LINGER, 600);
    clientBootstrap.option(AUTO_READ, false).option(SO_LINGER, 600);
    connect();
    client.channel.writeAndFlush(client.next(8 * MIB));
    server.channel.writeAndFlush(server.next(8 * MIB));
    client.channel.close();
    server.channel.close();
    client.awaitInactive();
    server.awaitInactive();
  }

  @Test
  void aKilledPeerFailsThePendingWritesAndClosesTheChannel() throws IOException {
    Process peer = DeafServer.start(backend);
    try {
      int port = Integer.parseInt(peer.inputReader().readLine());
      client = new End();
      clientBootstrap
          .handler(client)
          .connect(Rig.ANY_PORT.getAddress(), port)
          .syncUninterruptibly();
      client.channel.writeAndFlush(client.next(MIB)).syncUninterruptibly();
      ChannelFuture write = client.channel.writeAndFlush(client.next(8 * MIB));
      peer.destroyForcibly();

      assertThat(Wait.causeOf(write))
          .isInstanceOf(SocketException.class)
          .hasMessageStartingWith("Connection reset");
      client.awaitInactive();
    } finally {
      peer.destroyForcibly();
    }
  }

  /** Each read takes one of 40 pieces, so that all together outlast the time-out. */
  @Test
  void aSlowButSteadyReaderGetsAllThatSucceededBeforeTheClose() {
    int piece = 40_000;
    reopen(settings -> settings.streamBufferBytes(0).closeTimeout(Duration.ofSeconds(1)));
    serverBootstrap
        .childOption(AUTO_READ, false)
        .childOption(RECVBUF_ALLOCATOR, new FixedRecvByteBufAllocator(piece));
    connect();
    client.onLoop(() -> {
      for (int i = 0; i < 40; i++) {
        client.channel.writeAndFlush(client.next(piece));
      }
      return client.channel.close();
    });
    client.awaitInactive();
    server.channel.eventLoop().scheduleWithFixedDelay(server.channel::read, 0, 40, MILLISECONDS);
    server.awaitAllFrom(client);
  }
}
