package dev.twinwire.tcp;

import java.io.IOException;
import java.net.BindException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.StandardSocketOptions;
import java.nio.channels.SocketChannel;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/**
 * Starts the connections of one backend, and chooses their local ports. Thread-safe.
 *
 * <p>A socket that must leave from one address is bound before its peer is known. The kernel then
 * gives it a port that no other socket has, not even one in TIME_WAIT, so churn towards one peer
 * would take every port from the whole host. Java cannot set {@code IP_BIND_ADDRESS_NO_PORT}. So a
 * port that the kernel has given once is bound again by number, which leaves it to the connect to
 * refuse a pair of addresses that is in use.
 *
 * <p>The fuzzer's simulated sockets bypass this class, so only this module's tests cover it.
 */
final class Dialer {
  /**
   * How many known ports are tried before a new one is taken. Drawn at random, they settle at a few
   * times the number of connections that one peer has at once.
   */
  private static final int DRAWS = 8;

  private final List<Integer> ports = new ArrayList<>();
  private final BitSet known = new BitSet();

  /** Starts to connect, from the device's address unless that leaves the choice to the routes. */
  SocketChannel dial(InetAddress local, InetSocketAddress remote) throws IOException {
    if (local.isAnyLocalAddress()
        || local.equals(InetAddress.getLoopbackAddress())
        || !Sockets.family(local).equals(Sockets.family(remote.getAddress()))) {
      return connect(null, remote);
    }
    for (int port : draw()) {
      try {
        return connect(new InetSocketAddress(local, port), remote);
      } catch (BindException _) {
        // It has a connection to this peer already, or another program has it now.
      }
    }
    SocketChannel channel = connect(new InetSocketAddress(local, 0), remote);
    remember(channel.socket().getLocalPort());
    return channel;
  }

  private synchronized int[] draw() {
    return ports.isEmpty()
        ? new int[0]
        : ThreadLocalRandom.current().ints(DRAWS, 0, ports.size()).map(ports::get).toArray();
  }

  private synchronized void remember(int port) {
    if (!known.get(port)) {
      known.set(port);
      ports.add(port);
    }
  }

  private static SocketChannel connect(@Nullable InetSocketAddress local, InetSocketAddress remote)
      throws IOException {
    SocketChannel channel = SocketChannel.open(Sockets.family(remote.getAddress()));
    try {
      Sockets.configure(channel);
      if (local != null) {
        channel.setOption(StandardSocketOptions.SO_REUSEADDR, true).bind(local);
      }
      if (channel.connect(remote)) {
        Sockets.requirePeer(channel);
      }
      return channel;
    } catch (IOException | RuntimeException e) {
      Sockets.reset(channel);
      throw e;
    }
  }
}
