package dev.twinwire.spi;

import java.net.InetAddress;
import java.util.List;

/**
 * One port of a device.
 *
 * @param device the device's name
 * @param port its number, from 1
 * @param linkLayer such as {@code Ethernet} or {@code InfiniBand}
 * @param active whether the link is up
 * @param mtu the active MTU in bytes
 * @param addresses its IP addresses, routable ones first
 */
public record PortInfo(
    String device,
    int port,
    String linkLayer,
    boolean active,
    int mtu,
    List<InetAddress> addresses) {
  /** Copies the list. */
  public PortInfo {
    addresses = List.copyOf(addresses);
  }
}
