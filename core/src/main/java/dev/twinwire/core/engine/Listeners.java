package dev.twinwire.core.engine;

import dev.twinwire.AcceptHandler;
import dev.twinwire.ArrivalHandler;
import dev.twinwire.Listener;
import dev.twinwire.core.device.Ports;
import dev.twinwire.core.lifecycle.Gate;
import dev.twinwire.spi.Acceptor;
import java.net.InetSocketAddress;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A worker's listeners. */
final class Listeners {
  /** Two backends may each have a listener of their own at one address. */
  private record Key(String backend, InetSocketAddress address) {}

  private final Engine engine;
  private final Map<Key, ListeningPort> byAcceptor = new LinkedHashMap<>();

  Listeners(Engine engine) {
    this.engine = engine;
  }

  Listener listen(InetSocketAddress local, AcceptHandler handler) {
    return open(local, handler, null);
  }

  Listener distribute(InetSocketAddress local, ArrivalHandler handler) {
    return open(local, _ -> {}, handler);
  }

  private Listener open(
      InetSocketAddress local, AcceptHandler handler, @Nullable ArrivalHandler distributor) {
    if (local.isUnresolved()) {
      throw new IllegalArgumentException("cannot listen on " + local + "; give a known host");
    }
    Gate gate = new Gate(engine.door, engine.requests, handler);
    ListeningPort listener =
        new ListeningPort(engine, Ports.open(engine.nics, local), gate, distributor);
    listener
        .ports
        .acceptors()
        .forEach((backend, each) -> byAcceptor.put(new Key(backend, each.address()), listener));
    return listener;
  }

  ListeningPort of(Path path, Acceptor acceptor) {
    return Objects.requireNonNull(byAcceptor.get(new Key(path.nic.backend(), acceptor.address())));
  }

  void closeAll() {
    List.copyOf(byAcceptor.values()).forEach(ListeningPort::close);
  }

  void onDeviceFailed(String cause) {
    List.copyOf(byAcceptor.values()).forEach(listener -> listener.onDeviceFailed(cause));
  }

  void forget(ListeningPort listener) {
    byAcceptor.values().removeIf(listener::equals);
  }
}
