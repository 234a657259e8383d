package dev.twinwire.tcp;

import dev.twinwire.tcp.pipe.LoosePipe;
import dev.twinwire.tcp.pipe.Pipe;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.SocketChannel;
import org.jspecify.annotations.Nullable;

/** A non-blocking TCP socket. */
final class SocketPipe implements Pipe {
  private final Selector selector;
  private final SocketChannel channel;
  private @Nullable SelectionKey key;

  SocketPipe(Selector selector, SocketChannel channel) {
    this.selector = selector;
    this.channel = channel;
  }

  @Override
  public void register(Object owner) throws IOException {
    key = channel.register(selector, 0, owner);
  }

  @Override
  public void want(int readiness) {
    if (key != null && key.isValid()) {
      key.interestOps(
          ((readiness & INPUT) != 0 ? SelectionKey.OP_READ : 0)
              | ((readiness & OUTPUT) != 0 ? SelectionKey.OP_WRITE : 0)
              | ((readiness & CONNECTION) != 0 ? SelectionKey.OP_CONNECT : 0));
    }
  }

  @Override
  public boolean isConnected() {
    return channel.isConnected();
  }

  @Override
  public boolean finishConnect() throws IOException {
    boolean connected = channel.finishConnect();
    if (connected) {
      Sockets.requirePeer(channel);
    }
    return connected;
  }

  @Override
  public InetSocketAddress remoteAddress() throws IOException {
    return (InetSocketAddress) channel.getRemoteAddress();
  }

  @Override
  public InetSocketAddress localAddress() {
    return (InetSocketAddress) channel.socket().getLocalSocketAddress();
  }

  @Override
  public int read(ByteBuffer into) throws IOException {
    return channel.read(into);
  }

  @Override
  public int write(ByteBuffer from) throws IOException {
    return channel.write(from);
  }

  @Override
  public void shutdownOutput() throws IOException {
    channel.shutdownOutput();
  }

  @Override
  public void reset() {
    Sockets.reset(channel);
  }

  @Override
  public void close() {
    Sockets.close(channel);
  }

  @Override
  public LoosePipe detach() {
    if (key != null) {
      key.cancel();
    }
    return new Loose(channel);
  }

  record Loose(SocketChannel channel) implements LoosePipe {
    @Override
    public void dismiss(byte[] lastWords) {
      try {
        channel.write(ByteBuffer.wrap(lastWords));
        channel.shutdownOutput();
      } catch (IOException _) {
        // The peer has gone, and needs no answer.
      }
      Sockets.close(channel);
    }
  }
}
