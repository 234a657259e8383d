package dev.twinwire.verbs;

import dev.twinwire.spi.Finding;
import dev.twinwire.spi.PortInfo;
import dev.twinwire.spi.internal.NativeAccess;
import java.net.Inet4Address;
import java.net.Inet6Address;
import java.net.InetAddress;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * What a scan of the host found, and what follows from it.
 *
 * @param ports the ports of the devices that could be opened
 * @param obstacles what kept a device, or the connection manager, from being used
 * @param notes what is known of the devices' drivers
 */
record Survey(List<PortInfo> ports, List<Finding> obstacles, List<Finding> notes) {
  /** A port, and those of its addresses that were asked for. */
  record Choice(PortInfo port, List<InetAddress> addresses) {}

  static Finding noDevice() {
    return new Finding(
        "device",
        "no RDMA device was found",
        "load the NIC's RDMA driver and ib_uverbs, and install ibverbs-providers; in a container,"
            + " pass /dev/infiniband in; without such a NIC, add soft-RoCE with"
            + " 'rdma link add rxe0 type rxe netdev INTERFACE'");
  }

  /**
   * Returns the active port that has the address. For null that is the first with a routable one,
   * and for the wildcard the same, with all its routable addresses that the wildcard covers.
   */
  Choice choose(@Nullable InetAddress wanted) {
    for (PortInfo port : ports) {
      if (wanted != null && wanted.isAnyLocalAddress() && port.active()) {
        List<InetAddress> covered =
            port.addresses().stream()
                .filter(each ->
                    !each.isLinkLocalAddress()
                        && (wanted instanceof Inet6Address || each instanceof Inet4Address))
                .toList();
        if (!covered.isEmpty()) {
          return new Choice(port, covered);
        }
      }
      for (InetAddress address : port.addresses()) {
        if (wanted == null ? isUsable(port) : address.equals(wanted)) {
          if (!port.active()) {
            throw NativeAccess.unavailable(examine(port));
          }
          return new Choice(port, List.of(address));
        }
      }
    }
    if (wanted != null && ports.stream().anyMatch(Survey::isUsable)) {
      throw NativeAccess.unavailable(
          new Finding(
              "address",
              "no RDMA port has the address " + wanted.getHostAddress(),
              "choose one of "
                  + list(
                      ports.stream()
                          .filter(Survey::isUsable)
                          .flatMap(port -> port.addresses().stream())
                          .toList())));
    }
    throw NativeAccess.unavailable(findings().getFirst());
  }

  /** Says how things stand. An idle port next to a usable one is normal, and needs no remedy. */
  List<Finding> findings() {
    List<Finding> findings = new ArrayList<>(obstacles);
    ports.forEach(port -> findings.add(examine(port)));
    if (ports.stream().anyMatch(Survey::isUsable)) {
      findings.replaceAll(finding -> new Finding(finding.subject(), finding.detail(), null));
    }
    List<PortInfo> usable = ports.stream().filter(Survey::isUsable).toList();
    if (usable.size() > 1) {
      PortInfo first = usable.getFirst();
      findings.add(
          new Finding(
              "default",
              "of %d usable ports, a worker takes %s port %d (%s) unless it is given another's address"
                  .formatted(usable.size(), first.device(), first.port(), first.linkLayer()),
              null));
    }
    findings.addAll(notes);
    return findings.isEmpty() ? List.of(noDevice()) : findings;
  }

  private static Finding examine(PortInfo port) {
    String name = port.device() + " port " + port.port();
    if (!port.active()) {
      return new Finding(
          "port",
          name + " is down",
          "check the cable and run 'ip link set INTERFACE up'; InfiniBand also needs a subnet manager such as opensm");
    }
    if (!isUsable(port)) {
      return new Finding(
          "address",
          name + " has no routable IP address",
          "give its network interface one with 'ip addr add ADDRESS/PREFIX dev INTERFACE'; on InfiniBand, load ib_ipoib first");
    }
    return new Finding("port", name + " is active at " + list(port.addresses()), null);
  }

  private static boolean isUsable(PortInfo port) {
    return port.active()
        && !port.addresses().isEmpty()
        && !port.addresses().getFirst().isLinkLocalAddress();
  }

  private static String list(List<InetAddress> addresses) {
    return addresses.stream().map(InetAddress::getHostAddress).collect(Collectors.joining(", "));
  }
}
