package dev.twinwire.spi;

import java.net.InetAddress;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One host's devices of one kind. Thread-safe; only the devices it opens need closing. */
public interface Backend {
  /** Returns the name by which users choose this backend. */
  String name();

  /** Returns the clock, memory and threads that go with these devices. */
  Host host();

  /** Lists the ports, usable or not. */
  List<PortInfo> ports();

  /**
   * Opens a device context that shares no queue, key or event with any other.
   *
   * @param address the local address that selects the port, or null for the backend's default. With
   *     the wildcard, a backend that cannot serve all ports at once takes its default one.
   * @throws TransportException {@code UNAVAILABLE}, with advice, if no active port has the address
   */
  Device open(@Nullable InetAddress address);
}
