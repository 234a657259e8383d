package dev.twinwire.core.device;

import dev.twinwire.spi.Acceptor;
import dev.twinwire.spi.TransportException;
import dev.twinwire.spi.internal.SoftwareDevice;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/** The acceptors of one listener: the same port on each of a worker's devices. */
public record Ports(InetSocketAddress address, List<Acceptor> acceptors) {
  /** A port that one device finds free may be taken on the next. */
  private static final int MOST_PORTS_TRIED = 32;

  /** Listens on all, or throws and listens on none. */
  public static Ports open(Nics nics, int port) {
    for (int tries = 1; ; tries++) {
      List<Acceptor> acceptors = new ArrayList<>();
      try {
        return open(nics, port, acceptors);
      } catch (TransportException e) {
        acceptors.reversed().forEach(Acceptor::close);
        if (port != 0
            || acceptors.isEmpty()
            || e.reason() != TransportException.Reason.ADDRESS_IN_USE
            || tries == MOST_PORTS_TRIED) {
          throw e;
        }
      }
    }
  }

  private static Ports open(Nics nics, int wanted, List<Acceptor> acceptors) {
    int port = wanted;
    for (Nic nic : nics.all.stream().sorted(Comparator.comparing(Ports::borrowsItsPort)).toList()) {
      acceptors.add(
          nic.device() instanceof SoftwareDevice software
              ? software.listen(new InetSocketAddress(nics.address(), port))
              : nic.device().listen(port));
      port = acceptors.getLast().address().getPort();
    }
    return new Ports(new InetSocketAddress(nics.address(), port), List.copyOf(acceptors));
  }

  private static boolean borrowsItsPort(Nic nic) {
    return nic.device() instanceof SoftwareDevice software && software.borrowsPorts();
  }

  public void close() {
    acceptors.reversed().forEach(Acceptor::close);
  }
}
