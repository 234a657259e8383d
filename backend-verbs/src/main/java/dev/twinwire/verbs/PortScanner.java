package dev.twinwire.verbs;

import dev.twinwire.spi.Finding;
import dev.twinwire.spi.PortInfo;
import dev.twinwire.spi.TransportException;
import dev.twinwire.verbs.Structs.CmId;
import dev.twinwire.verbs.Structs.Context;
import dev.twinwire.verbs.Structs.DeviceAttr;
import dev.twinwire.verbs.Structs.IbvDevice;
import dev.twinwire.verbs.Structs.PortAttr;
import java.lang.foreign.Arena;
import java.net.Inet6Address;
import java.net.InetAddress;
import java.net.NetworkInterface;
import java.net.SocketException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/**
 * Finds the ports and their IP addresses. It asks the connection manager which port each local
 * address binds to, which unlike the GID table also covers IP over InfiniBand.
 */
final class PortScanner {
  private static final Path DEVICES = Path.of("/sys/class/infiniband");

  private record Binding(String device, int port, InetAddress address) {}

  private final List<Binding> bindings = new ArrayList<>();
  private final List<PortInfo> ports = new ArrayList<>();
  private final List<Finding> obstacles = new ArrayList<>();

  private final List<Finding> notes = new ArrayList<>();

  private PortScanner() {}

  static Survey scan() {
    PortScanner scanner = new PortScanner();
    try (DeviceList devices = new DeviceList()) {
      if (!devices.names().isEmpty()) {
        scanner.bindAddresses();
      }
      devices.names().stream()
          .sorted(
              Comparator.comparing(
                  name -> CloudInterfaces.acceleratesEthernet(DEVICES.resolve(name))))
          .forEach(name -> scanner.addDevice(devices, name));
    }
    return new Survey(
        List.copyOf(scanner.ports), List.copyOf(scanner.obstacles), List.copyOf(scanner.notes));
  }

  private void bindAddresses() {
    try (ConnectionManager manager = new ConnectionManager()) {
      NetworkInterface.networkInterfaces()
          .flatMap(NetworkInterface::inetAddresses)
          .filter(address -> !address.isLoopbackAddress())
          .map(SocketAddresses::withoutNeedlessScope)
          .sorted(
              Comparator.comparing(InetAddress::isLinkLocalAddress)
                  .thenComparing(address -> address instanceof Inet6Address))
          .forEach(address -> bind(manager, address));
    } catch (TransportException e) {
      obstacles.add(
          new Finding(
              "connection manager",
              String.valueOf(e.getMessage()),
              "run 'modprobe rdma_ucm', and let this user read and write /dev/infiniband/rdma_cm"));
    } catch (SocketException e) {
      obstacles.add(
          new Finding(
              "address",
              "cannot list the IP addresses: " + e.getMessage(),
              "give the RDMA port's network interface an address"));
    }
  }

  private void bind(ConnectionManager manager, InetAddress address) {
    long id = manager.createId(_ -> {});
    try {
      if (ConnectionManager.bind(id, address, 0).error() == 0
          && Memory.getLong(id + CmId.VERBS) != 0) {
        long device = Memory.getLong(Memory.getLong(id + CmId.VERBS) + Context.DEVICE);
        bindings.add(
            new Binding(
                Memory.getString(device + IbvDevice.NAME),
                Memory.getUnsignedByte(id + CmId.PORT_NUM),
                address));
      }
    } finally {
      manager.destroyId(id);
    }
  }

  private void addDevice(DeviceList devices, String name) {
    if (!devices.hasInfiniBandTransport(name)) {
      obstacles.add(
          new Finding(
              "device",
              name + " is neither a RoCE nor an InfiniBand device",
              "switch it to RoCE if it has that mode, or choose the tcp backend"));
      return;
    }
    try {
      long context = devices.open(name);
      try {
        addPorts(name, context);
      } finally {
        CFunction.IBV_CLOSE_DEVICE.call(context);
      }
    } catch (TransportException e) {
      obstacles.add(
          new Finding(
              "device",
              String.valueOf(e.getMessage()),
              "let this user read and write /dev/infiniband/uverbs*, and check 'ulimit -l'"));
    }
  }

  private void addPorts(String name, long context) {
    try (Arena arena = Arena.ofConfined()) {
      long attributes = Attributes.queryDevice(arena, context);
      note(name, Driver.of(Memory.getInt(attributes + DeviceAttr.VENDOR_ID)));
      int count = Memory.getUnsignedByte(attributes + DeviceAttr.PHYS_PORT_CNT);
      for (int port = 1; port <= count; port++) {
        ports.add(describe(name, port, Attributes.queryPort(arena, context, port)));
      }
    }
  }

  private void note(String name, Driver driver) {
    if (driver != Driver.OTHER) {
      notes.add(new Finding("driver", name + ": " + driver.note, null));
    }
    if (driver.reusesKeys()) {
      notes.add(
          CFunction.IBV_REG_MR_IOVA.isPresent()
              ? new Finding("revocation", name + ": each exposure gets an address of its own", null)
              : new Finding(
                  "revocation",
                  name + ": a revoked descriptor can reach a later exposure of the same memory",
                  "install rdma-core 25 or later"));
    }
  }

  private PortInfo describe(String name, int port, long attributes) {
    boolean ethernet =
        Memory.getUnsignedByte(attributes + PortAttr.LINK_LAYER) == Abi.IBV_LINK_LAYER_ETHERNET;
    int mtuCode = Memory.getInt(attributes + PortAttr.ACTIVE_MTU);
    return new PortInfo(
        name,
        port,
        ethernet ? "Ethernet" : "InfiniBand",
        Memory.getInt(attributes + PortAttr.STATE) == Abi.IBV_PORT_ACTIVE,
        mtuCode < Abi.IBV_MTU_256 ? 0 : 256 << (mtuCode - Abi.IBV_MTU_256),
        bindings.stream()
            .filter(binding -> binding.device().equals(name) && binding.port() == port)
            .map(Binding::address)
            .toList());
  }
}
