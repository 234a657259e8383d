package dev.twinwire.shm;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_SHORT;

import dev.twinwire.shm.Libc.Function;
import java.io.File;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.net.BindException;
import java.net.Inet4Address;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.StandardProtocolFamily;
import java.net.StandardSocketOptions;
import java.nio.ByteOrder;
import java.nio.channels.SocketChannel;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a listener's TCP port from other programs, so that an address and port mean one program
 * however they are reached. The port is bound but takes no connections. If this process already
 * listens there over TCP, that socket does the job.
 */
final class PortHold {
  private static final int AF_INET = 2;
  private static final int AF_INET6 = 10;
  private static final int SOL_SOCKET = 1;
  private static final int SO_ACCEPTCONN = 30;
  private static final int ADDRESS_BYTES = 128;

  private final @Nullable SocketChannel channel;
  private final int port;

  private PortHold(@Nullable SocketChannel channel, int port) {
    this.channel = channel;
    this.port = port;
  }

  /** Holds a port, or with 0 any that is free. */
  static PortHold of(Libc libc, InetSocketAddress address) throws IOException {
    try {
      return bind(address, false);
    } catch (BindException _) {
      if (isOwnListener(libc, address)) {
        return new PortHold(null, address.getPort());
      }
      // Connections of an earlier TCP listener may be in TIME_WAIT.
      return bind(address, true);
    }
  }

  private static PortHold bind(InetSocketAddress address, boolean reuse) throws IOException {
    SocketChannel channel =
        SocketChannel.open(
            address.getAddress() instanceof Inet4Address
                ? StandardProtocolFamily.INET
                : StandardProtocolFamily.INET6);
    try {
      channel.setOption(StandardSocketOptions.SO_REUSEADDR, reuse).bind(address);
      channel.setOption(StandardSocketOptions.SO_REUSEADDR, false);
      return new PortHold(channel, channel.socket().getLocalPort());
    } catch (IOException | RuntimeException e) {
      channel.close();
      throw e;
    }
  }

  private static boolean isOwnListener(Libc libc, InetSocketAddress address) throws IOException {
    String[] descriptors = new File("/proc/self/fd").list();
    for (int i = 0; descriptors != null && i < descriptors.length; i++) {
      if (address.equals(listeningAddress(libc, Integer.parseInt(descriptors[i])))) {
        return true;
      }
    }
    return false;
  }

  private static @Nullable InetSocketAddress listeningAddress(Libc libc, int descriptor)
      throws IOException {
    MemorySegment out = libc.scratch();
    long length = out.address() + ADDRESS_BYTES;
    out.set(JAVA_INT, ADDRESS_BYTES, Integer.BYTES);
    if (libc.call(Function.GETSOCKOPT, descriptor, SOL_SOCKET, SO_ACCEPTCONN, out.address(), length)
            < 0
        || out.get(JAVA_INT, 0) == 0) {
      return null;
    }
    out.set(JAVA_INT, ADDRESS_BYTES, ADDRESS_BYTES);
    if (libc.call(Function.GETSOCKNAME, descriptor, out.address(), length, 0) < 0) {
      return null;
    }
    int family = out.get(JAVA_SHORT, 0);
    if (family != AF_INET && family != AF_INET6) {
      return null;
    }
    MemorySegment host = family == AF_INET ? out.asSlice(4, 4) : out.asSlice(8, 16);
    return new InetSocketAddress(
        InetAddress.getByAddress(host.toArray(JAVA_BYTE)),
        Short.toUnsignedInt(out.get(JAVA_SHORT.withOrder(ByteOrder.BIG_ENDIAN), 2)));
  }

  int port() {
    return port;
  }

  void close() {
    try {
      if (channel != null) {
        channel.close();
      }
    } catch (IOException _) {
      // The descriptor is released all the same.
    }
  }
}
