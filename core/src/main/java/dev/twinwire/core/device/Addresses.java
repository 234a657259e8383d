package dev.twinwire.core.device;

import dev.twinwire.Settings;
import dev.twinwire.core.settings.DeviceSpec;
import dev.twinwire.core.settings.Words;
import dev.twinwire.spi.Backend;
import dev.twinwire.spi.PortInfo;
import dev.twinwire.spi.TransportException;
import java.net.Inet4Address;
import java.net.Inet6Address;
import java.net.InetAddress;
import java.net.NetworkInterface;
import java.net.SocketException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Chooses among this host's addresses. */
public final class Addresses {
  private record Place(PortInfo port, InetAddress address) {
    @Override
    public String toString() {
      return port.device() + " (" + address.getHostAddress() + ")";
    }
  }

  private Addresses() {}

  /**
   * Returns the address that the setting {@code device} means here, or null if it is not set.
   *
   * @param backends those whose devices it may name, beside the host's interfaces
   */
  public static @Nullable InetAddress ofDevice(Settings settings, List<Backend> backends) {
    String setting = settings.device();
    if (setting == null) {
      return null;
    }
    InetAddress given = settings.address();
    List<PortInfo> ports = new ArrayList<>();
    backends.stream().filter(Lineup::isHardware).forEach(backend -> ports.addAll(backend.ports()));
    ports.addAll(interfaces());
    backends.stream()
        .filter(each -> !Lineup.isHardware(each))
        .forEach(backend -> ports.addAll(backend.ports()));
    List<Place> places = places(ports).toList();
    for (DeviceSpec spec : DeviceSpec.parseAll(setting)) {
      for (Place place : places) {
        if (spec.matches(place.port.device(), place.port.port(), place.address)
            && covers(given, place.address)) {
          return place.address;
        }
      }
    }
    List<String> names = places.stream().map(place -> place.port.device()).toList();
    throw new TransportException(
        TransportException.Reason.UNAVAILABLE,
        "no active device, interface or subnet here is '"
            + setting
            + "'"
            + (given == null ? "" : " and has the address " + given.getHostAddress())
            + (names.isEmpty() || setting.contains("/")
                ? ""
                : "; the nearest name is '" + Words.nearest(setting, names) + "'")
            + "; this host has "
            + places.stream()
                .filter(place -> !place.address.isLinkLocalAddress())
                .map(Place::toString)
                .distinct()
                .collect(Collectors.joining(", ")));
  }

  /** Returns an address that a wildcard covers, and that other hosts can use if there is one. */
  static InetAddress within(InetAddress wildcard) {
    return places(interfaces())
        .map(Place::address)
        .filter(each ->
            covers(wildcard, each) && !each.isLoopbackAddress() && !each.isLinkLocalAddress())
        .findFirst()
        .orElse(InetAddress.getLoopbackAddress());
  }

  private static boolean covers(@Nullable InetAddress given, InetAddress address) {
    return given == null
        || given.equals(address)
        || (given.isAnyLocalAddress()
            && (given instanceof Inet6Address || address instanceof Inet4Address));
  }

  /** Within a port, routable addresses come first, and among those IPv4. */
  private static Stream<Place> places(List<PortInfo> ports) {
    Comparator<InetAddress> order =
        Comparator.comparing(InetAddress::isLinkLocalAddress)
            .thenComparing(Inet6Address.class::isInstance);
    return ports.stream()
        .filter(PortInfo::active)
        .flatMap(
            port -> port.addresses().stream().sorted(order).map(each -> new Place(port, each)));
  }

  /** In the kernel's order, which has the machine's own before the bridges of its containers. */
  private static List<PortInfo> interfaces() {
    try {
      List<PortInfo> ports = new ArrayList<>();
      for (NetworkInterface each :
          NetworkInterface.networkInterfaces()
              .sorted(Comparator.comparingInt(NetworkInterface::getIndex))
              .toList()) {
        ports.add(
            new PortInfo(each.getName(), 1, "IP", each.isUp(), 0, each.inetAddresses().toList()));
      }
      return ports;
    } catch (SocketException e) {
      throw new TransportException(
          TransportException.Reason.UNAVAILABLE,
          "cannot list the network interfaces: " + e.getMessage(),
          e);
    }
  }
}
