package dev.twinwire.verbs;

import dev.twinwire.verbs.Structs.SockaddrIn;
import dev.twinwire.verbs.Structs.SockaddrIn6;
import java.lang.foreign.Arena;
import java.net.Inet6Address;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;

/** Converts between Java's addresses and {@code struct sockaddr}. */
final class SocketAddresses {
  private SocketAddresses() {}

  /** Encodes an address. A link-local one without a scope takes that of {@code local}. */
  static long encode(Arena arena, InetAddress address, int port, InetAddress local) {
    long memory = Memory.allocate(arena, SockaddrIn6.SIZE);
    short networkPort = Memory.networkOrder((short) port);
    if (address instanceof Inet6Address) {
      Memory.putShort(memory + SockaddrIn6.SIN6_FAMILY, Abi.AF_INET6);
      Memory.putShort(memory + SockaddrIn6.SIN6_PORT, networkPort);
      Memory.putBytes(memory + SockaddrIn6.SIN6_ADDR, address.getAddress());
      Memory.putInt(
          memory + SockaddrIn6.SIN6_SCOPE_ID, scope(scope(address) != 0 ? address : local));
    } else {
      Memory.putShort(memory + SockaddrIn.SIN_FAMILY, Abi.AF_INET);
      Memory.putShort(memory + SockaddrIn.SIN_PORT, networkPort);
      Memory.putBytes(memory + SockaddrIn.SIN_ADDR, address.getAddress());
    }
    return memory;
  }

  static InetSocketAddress decode(long memory) {
    if (Memory.getShort(memory + SockaddrIn6.SIN6_FAMILY) == Abi.AF_INET6) {
      byte[] bytes = Memory.getBytes(memory + SockaddrIn6.SIN6_ADDR, 16);
      return new InetSocketAddress(
          address(bytes, Memory.getInt(memory + SockaddrIn6.SIN6_SCOPE_ID)),
          port(memory + SockaddrIn6.SIN6_PORT));
    }
    return new InetSocketAddress(
        address(Memory.getBytes(memory + SockaddrIn.SIN_ADDR, 4), 0),
        port(memory + SockaddrIn.SIN_PORT));
  }

  /** Java gives every interface's IPv6 address a scope, which means nothing on another host. */
  static InetAddress withoutNeedlessScope(InetAddress address) {
    return address(address.getAddress(), scope(address));
  }

  private static int scope(InetAddress address) {
    return address instanceof Inet6Address six && six.isLinkLocalAddress() ? six.getScopeId() : 0;
  }

  private static int port(long memory) {
    return Short.toUnsignedInt(Memory.networkOrder(Memory.getShort(memory)));
  }

  private static InetAddress address(byte[] bytes, int scope) {
    try {
      InetAddress plain = InetAddress.getByAddress(bytes);
      return scope != 0 && plain.isLinkLocalAddress()
          ? Inet6Address.getByAddress(null, bytes, scope)
          : plain;
    } catch (UnknownHostException e) {
      throw new AssertionError("an address has 4 or 16 bytes", e);
    }
  }
}
