package dev.twinwire.netty;

import dev.twinwire.Settings;
import io.netty.bootstrap.Bootstrap;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandler;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.socket.SocketChannel;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.ValueSource;

/** Tests that run on each backend, with bootstraps that they may adjust before they connect. */
@Timeout(90)
@ParameterizedClass
@ValueSource(strings = {"tcp", "shm"})
@ExtendWith(Watchdog.class)
abstract class OnBackends {
  static final int MIB = 1 << 20;

  @Parameter String backend;
  @AutoClose Rig rig;
  ServerBootstrap serverBootstrap;
  Bootstrap clientBootstrap;
  Channel listener;
  End client;
  End server;
  private final BlockingQueue<End> accepted = new LinkedBlockingQueue<>();

  @BeforeEach
  void open() {
    reopen(settings -> settings);
  }

  void reopen(UnaryOperator<Settings.Builder> change) {
    if (rig != null) {
      rig.close();
    }
    rig = Rig.on(change.apply(Settings.builder().backend(backend)));
    serverBootstrap = rig.server();
    clientBootstrap = rig.client();
  }

  static ChannelHandler initializer(Consumer<SocketChannel> setUp) {
    return new ChannelInitializer<SocketChannel>() {
      @Override
      protected void initChannel(SocketChannel channel) {
        setUp.accept(channel);
      }
    };
  }

  void listen() {
    listen(
        initializer(channel -> {
          End end = new End();
          channel.pipeline().addLast(end);
          accepted.add(end);
        }));
  }

  void listen(ChannelHandler children) {
    listener =
        serverBootstrap.childHandler(children).bind(Rig.ANY_PORT).syncUninterruptibly().channel();
  }

  End dial() {
    End end = new End();
    clientBootstrap.clone().handler(end).connect(listener.localAddress()).syncUninterruptibly();
    return end;
  }

  End accept() {
    Wait.until(() -> !accepted.isEmpty());
    return accepted.remove();
  }

  void connect() {
    listen();
    client = dial();
    server = accept();
  }
}
