package dev.twinwire.tcp;

import java.io.Closeable;
import java.io.IOException;
import java.net.Inet4Address;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ProtocolFamily;
import java.net.StandardProtocolFamily;
import java.net.StandardSocketOptions;
import java.nio.channels.SocketChannel;
import org.jspecify.annotations.Nullable;

/** Opening and closing of channels. */
final class Sockets {
  private Sockets() {}

  static ProtocolFamily family(InetAddress address) {
    return address instanceof Inet4Address
        ? StandardProtocolFamily.INET
        : StandardProtocolFamily.INET6;
  }

  static void configure(SocketChannel channel) throws IOException {
    channel.configureBlocking(false);
    channel.setOption(StandardSocketOptions.TCP_NODELAY, true);
  }

  /** Starts to connect, from the device's address unless that leaves the choice to the routes. */
  static void dial(SocketChannel channel, InetAddress local, InetSocketAddress remote)
      throws IOException {
    boolean chosen = !local.isAnyLocalAddress() && !local.equals(InetAddress.getLoopbackAddress());
    if (chosen && family(local).equals(family(remote.getAddress()))) {
      channel.bind(new InetSocketAddress(local, 0));
    }
    channel.connect(remote);
  }

  static void close(@Nullable Closeable resource) {
    try {
      if (resource != null) {
        resource.close();
      }
    } catch (IOException e) {
      // The descriptor is released all the same, and nobody waits for what it held.
    }
  }
}
