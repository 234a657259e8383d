package dev.twinwire.core.engine;

import dev.twinwire.AcceptHandler;
import dev.twinwire.Listener;
import dev.twinwire.core.device.Nics;
import dev.twinwire.core.device.Ports;
import dev.twinwire.core.lifecycle.ListeningPort;
import dev.twinwire.core.operation.Door;
import dev.twinwire.spi.Acceptor;
import java.net.InetAddress;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** A worker's listeners. */
final class Listeners {
  private final Door door;
  private final Nics nics;
  private final Map<Integer, ListeningPort> byPort = new LinkedHashMap<>();

  Listeners(Door door, Nics nics) {
    this.door = door;
    this.nics = nics;
  }

  Listener listen(int port, AcceptHandler handler) {
    InetAddress reachable = nics.reachableAddress();
    ListeningPort listener =
        new ListeningPort(door, Ports.open(nics, port), reachable, handler, this::forget);
    byPort.put(listener.address().getPort(), listener);
    return listener;
  }

  ListeningPort of(Acceptor acceptor) {
    return Objects.requireNonNull(byPort.get(acceptor.address().getPort()));
  }

  void closeAll() {
    List.copyOf(byPort.values()).forEach(ListeningPort::close);
  }

  private void forget(ListeningPort listener) {
    byPort.remove(listener.address().getPort());
  }
}
