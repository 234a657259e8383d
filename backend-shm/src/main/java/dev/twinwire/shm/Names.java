package dev.twinwire.shm;

import java.io.IOException;
import java.net.Inet4Address;
import java.net.Inet6Address;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.NetworkInterface;
import java.net.SocketException;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The names of sockets. They are abstract, so like IP ports they belong to the network namespace,
 * and go with their process. An address therefore means here what it means to TCP.
 */
final class Names {
  private static final String PREFIX = "twinwire-shm/";
  private static final Pattern CLIENT =
      Pattern.compile(PREFIX + "from/(\\p{XDigit}{8}|\\p{XDigit}{32})/(\\d{1,5})");

  private static final int PORTS = 0xffff;

  private Names() {}

  static String ofListener(InetAddress address, int port) {
    String scope =
        address instanceof Inet6Address six && six.isLinkLocalAddress()
            ? "%" + six.getScopeId()
            : "";
    return PREFIX + HexFormat.of().formatHex(address.getAddress()) + scope + "/" + port;
  }

  /**
   * Returns the listeners that would take a connection to an address, the most specific first.
   *
   * @throws IOException if it is another host's, which no listener here may answer for
   */
  static List<String> reaching(InetSocketAddress remote) throws IOException {
    InetAddress address = remote.getAddress();
    if (!isLocal(address)) {
      throw new IOException(
          address.getHostAddress() + " is not on this host, and shared memory reaches no other");
    }
    List<InetAddress> bound = new ArrayList<>();
    bound.add(address.isAnyLocalAddress() ? loopbackLike(address) : address);
    if (address instanceof Inet4Address) {
      bound.add(InetAddress.ofLiteral("0.0.0.0"));
    }
    bound.add(InetAddress.ofLiteral("::"));
    return bound.stream().map(each -> ofListener(each, remote.getPort())).toList();
  }

  /**
   * Returns the address that TCP would have shown a listener, with a random port. Programs tell
   * their peers apart by the port, and no two sockets can have the same name.
   */
  static InetSocketAddress drawClient(InetAddress local, InetAddress remote) {
    InetAddress source = local;
    if (local.isAnyLocalAddress() || local.equals(InetAddress.getLoopbackAddress())) {
      source =
          remote.isLoopbackAddress() || remote.isAnyLocalAddress() ? loopbackLike(remote) : remote;
    }
    return new InetSocketAddress(source, 1 + ThreadLocalRandom.current().nextInt(PORTS));
  }

  static String ofClient(InetSocketAddress client) {
    return PREFIX
        + "from/"
        + HexFormat.of().formatHex(client.getAddress().getAddress())
        + "/"
        + client.getPort();
  }

  /** Returns the address in a client's name, or null if it is no such name. */
  static @Nullable InetSocketAddress addressOfClient(String name) throws IOException {
    Matcher matcher = CLIENT.matcher(name);
    if (!matcher.matches() || Integer.parseInt(matcher.group(2)) > PORTS) {
      return null;
    }
    return new InetSocketAddress(
        InetAddress.getByAddress(HexFormat.of().parseHex(matcher.group(1))),
        Integer.parseInt(matcher.group(2)));
  }

  static boolean isLocal(InetAddress address) throws SocketException {
    if (address.isLoopbackAddress() || address.isAnyLocalAddress()) {
      return true;
    }
    NetworkInterface owner = NetworkInterface.getByInetAddress(address);
    // On another link, the same link-local address is another host's.
    return owner != null
        && !(address instanceof Inet6Address six
            && six.isLinkLocalAddress()
            && six.getScopeId() != owner.getIndex());
  }

  private static InetAddress loopbackLike(InetAddress address) {
    return InetAddress.ofLiteral(address instanceof Inet4Address ? "127.0.0.1" : "::1");
  }
}
