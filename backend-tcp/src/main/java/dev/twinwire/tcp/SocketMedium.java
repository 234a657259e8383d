package dev.twinwire.tcp;

import dev.twinwire.spi.PortInfo;
import dev.twinwire.spi.TransportException;
import dev.twinwire.tcp.pipe.Medium;
import dev.twinwire.tcp.pipe.Switchboard;
import java.io.IOException;
import java.net.InetAddress;
import java.net.NetworkInterface;
import java.net.SocketException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The host's sockets, with its network interfaces as the ports. */
public final class SocketMedium implements Medium {
  static final String NAME = "tcp";

  private final Dialer dialer = new Dialer();

  /** Creates a medium that has used no port yet. */
  public SocketMedium() {}

  @Override
  public String name() {
    return NAME;
  }

  @Override
  public List<PortInfo> ports() {
    try {
      List<PortInfo> ports = new ArrayList<>();
      for (NetworkInterface each : NetworkInterface.networkInterfaces().toList()) {
        List<InetAddress> addresses =
            each.inetAddresses()
                .sorted(Comparator.comparing(InetAddress::isLinkLocalAddress))
                .toList();
        ports.add(new PortInfo(each.getName(), 1, "TCP", each.isUp(), each.getMTU(), addresses));
      }
      return List.copyOf(ports);
    } catch (SocketException e) {
      throw new TransportException(
          TransportException.Reason.UNAVAILABLE,
          "cannot list the network interfaces: " + e.getMessage(),
          e);
    }
  }

  @Override
  public Switchboard open(@Nullable InetAddress address) {
    InetAddress local = address == null ? InetAddress.getLoopbackAddress() : address;
    try {
      return new SocketSwitchboard(interfaceName(local), local, dialer);
    } catch (IOException e) {
      throw new TransportException(
          TransportException.Reason.UNAVAILABLE,
          "cannot open " + local.getHostAddress() + ": " + e.getMessage() + "; check ulimit -n",
          e);
    }
  }

  private static String interfaceName(InetAddress address) throws SocketException {
    if (address.isAnyLocalAddress()) {
      return "any";
    }
    NetworkInterface owner = NetworkInterface.getByInetAddress(address);
    if (owner != null && owner.isUp()) {
      return owner.getName();
    }
    if (address.isLoopbackAddress()) {
      return "loopback";
    }
    throw new TransportException(
        TransportException.Reason.UNAVAILABLE,
        "no active network interface has the address "
            + address.getHostAddress()
            + "; give one of this host's own, the wildcard address, or none for loopback");
  }
}
