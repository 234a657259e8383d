package dev.twinwire.tcp.pipe;

import dev.twinwire.spi.PortInfo;
import dev.twinwire.spi.TransportException;
import java.net.InetAddress;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What carries the bytes of one backend, such as the host's sockets. Thread-safe. */
public interface Medium {
  /** Returns the name of the backend. */
  String name();

  /** Returns whether its switchboards are {@link dev.twinwire.spi.internal.Watcher}s. */
  default boolean canLead() {
    return false;
  }

  /** Returns the ports that a device can be opened on. */
  List<PortInfo> ports();

  /**
   * Returns the switchboard of a new device.
   *
   * @param address the local address, or null for the default
   * @throws TransportException {@code UNAVAILABLE} if it cannot be opened
   */
  Switchboard open(@Nullable InetAddress address);
}
