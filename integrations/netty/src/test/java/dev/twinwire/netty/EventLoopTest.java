package dev.twinwire.netty;

import static org.assertj.core.api.Assertions.assertThat;

import dev.twinwire.Settings;
import dev.twinwire.Twinwire;
import io.netty.bootstrap.Bootstrap;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.channel.ChannelFuture;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.ManualIoEventLoop;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;

@SuppressWarnings("FutureReturnValueIgnored")
class EventLoopTest extends OnBackends {
  @Test
  void theManualsLinesRun() throws InterruptedException {
    End accepted = new End();
    End dialled = new End();
    // doc:begin netty-lines
    Twinwire twinwire = Twinwire.open(Settings.builder().backend("best").loadEnvironment().build());

    EventLoopGroup group = new MultiThreadIoEventLoopGroup(TwinwireIoHandler.newFactory(twinwire));
    ServerBootstrap server =
        new ServerBootstrap().group(group).channel(TwinwireServerChannel.class);
    Bootstrap client = new Bootstrap().group(group).channel(TwinwireChannel.class);
    // doc:end
    var address = server.childHandler(accepted).bind(0).sync().channel().localAddress();
    client.handler(dialled).connect(address).sync().channel().writeAndFlush(dialled.next(MIB));
    accepted.awaitAllFrom(dialled);
    assertThat(((TwinwireChannel) dialled.channel).path()).isEqualTo("shm");
    group.shutdownGracefully(0, 10, TimeUnit.SECONDS).sync();
    twinwire.close();
  }

  @Test
  void aLoopWithoutChannelsPinsNothing() {
    rig.children.submit(() -> {}).syncUninterruptibly();
    assertThat(rig.twinwire.pinnedBytes()).isZero();
  }

  @Test
  void anIdleLoopSleepsEvenAfterAnInterrupt() {
    listen();
    ManualIoEventLoop loop = new ManualIoEventLoop(Thread.currentThread(), rig.factory);
    try {
      ChannelFuture connect =
          clientBootstrap.clone(loop).handler(new End()).connect(listener.localAddress());
      while (!connect.isDone()) {
        loop.run(0);
      }
      assertThat(connect.cause()).isNull();

      Thread.currentThread().interrupt();
      var timer = loop.schedule(() -> {}, 300, TimeUnit.MILLISECONDS);
      int turns = 0;
      for (; !timer.isDone(); turns++) {
        loop.run(0);
      }
      assertThat(turns).isLessThan(100);
    } finally {
      loop.shutdownGracefully(0, 10, TimeUnit.SECONDS);
      while (!loop.isTerminated()) {
        loop.runNow();
      }
    }
  }

  @Test
  void whatAHandlerFlushesLeavesWhileItGoesOnWorking() {
    connect();
    client.onLoop(() -> {
      client.channel.writeAndFlush(client.next(10));
      client.channel.writeAndFlush(client.next(10));
      server.awaitAllFrom(client);
      return null;
    });
  }
}
