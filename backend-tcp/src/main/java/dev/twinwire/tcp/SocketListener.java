package dev.twinwire.tcp;

import dev.twinwire.tcp.pipe.Listener;
import dev.twinwire.tcp.pipe.Pipe;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.StandardSocketOptions;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import org.jspecify.annotations.Nullable;

/** A non-blocking TCP socket that listens. */
final class SocketListener implements Listener {
  private final Selector selector;
  private final ServerSocketChannel channel;
  private @Nullable SelectionKey key;

  SocketListener(Selector selector, InetSocketAddress address, int backlog) throws IOException {
    this.selector = selector;
    this.channel = ServerSocketChannel.open(Sockets.family(address.getAddress()));
    try {
      channel.setOption(StandardSocketOptions.SO_REUSEADDR, true);
      channel.bind(address, backlog).configureBlocking(false);
    } catch (IOException | RuntimeException e) {
      Sockets.close(channel);
      throw e;
    }
  }

  @Override
  public void register(Object owner) throws IOException {
    key = channel.register(selector, 0, owner);
  }

  @Override
  public void want(int readiness) {
    if (key != null && key.isValid()) {
      key.interestOps((readiness & INPUT) != 0 ? SelectionKey.OP_ACCEPT : 0);
    }
  }

  @Override
  public int port() {
    return channel.socket().getLocalPort();
  }

  @Override
  public boolean isOpen() {
    return channel.isOpen();
  }

  @Override
  public @Nullable Pipe accept() throws IOException {
    for (SocketChannel next = channel.accept(); next != null; next = channel.accept()) {
      try {
        Sockets.configure(next);
        return new SocketPipe(selector, next);
      } catch (IOException _) {
        // Its peer has reset it already.
        Sockets.close(next);
      }
    }
    return null;
  }

  @Override
  public void close() {
    Sockets.close(channel);
  }
}
