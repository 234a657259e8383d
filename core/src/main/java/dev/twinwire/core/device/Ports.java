package dev.twinwire.core.device;

import dev.twinwire.spi.Acceptor;
import dev.twinwire.spi.TransportException;
import dev.twinwire.spi.internal.SoftwareDevice;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.SequencedMap;

/** The acceptors of one listener, by backend: the same port on each of a worker's devices. */
public record Ports(
    InetSocketAddress address,
    InetSocketAddress reachableAddress,
    SequencedMap<String, Acceptor> acceptors) {
  /** A port that one device finds free may be taken on the next. */
  private static final int MOST_PORTS_TRIED = 32;

  /** Listens on all that have the address, or throws and listens on none. */
  public static Ports open(Nics nics, InetSocketAddress local) {
    InetAddress host = local.getAddress().isAnyLocalAddress() ? nics.address() : local.getAddress();
    InetAddress reachable = host.equals(nics.address()) ? nics.reachableAddress() : host;
    for (int tries = 1; ; tries++) {
      SequencedMap<String, Acceptor> acceptors = new LinkedHashMap<>();
      try {
        int port = open(nics, host, local.getPort(), acceptors);
        return new Ports(
            new InetSocketAddress(host, port), new InetSocketAddress(reachable, port), acceptors);
      } catch (TransportException e) {
        acceptors.reversed().values().forEach(Acceptor::close);
        if (local.getPort() != 0
            || acceptors.isEmpty()
            || e.reason() != TransportException.Reason.ADDRESS_IN_USE
            || tries == MOST_PORTS_TRIED) {
          throw e;
        }
      }
    }
  }

  /** Returns the port that they got. */
  private static int open(
      Nics nics, InetAddress host, int wanted, SequencedMap<String, Acceptor> acceptors) {
    int port = wanted;
    for (Nic nic : nics.all.stream().sorted(Comparator.comparing(Ports::borrowsItsPort)).toList()) {
      boolean software = nic.device() instanceof SoftwareDevice;
      Acceptor acceptor;
      try {
        acceptor =
            software || !host.equals(nics.address())
                ? nic.device().listen(new InetSocketAddress(host, port))
                : nic.device().listen(port);
      } catch (TransportException e) {
        if (software || nics.all.size() == 1 || e.reason() != TransportException.Reason.INVALID) {
          throw e;
        }
        // The address is not the NIC's, so the other paths serve it alone.
        continue;
      }
      acceptors.put(nic.backend(), acceptor);
      port = acceptor.address().getPort();
    }
    return port;
  }

  private static boolean borrowsItsPort(Nic nic) {
    return nic.device() instanceof SoftwareDevice software && software.borrowsPorts();
  }

  public void close() {
    acceptors.reversed().values().forEach(Acceptor::close);
  }
}
