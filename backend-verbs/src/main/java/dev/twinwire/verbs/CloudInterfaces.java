package dev.twinwire.verbs;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;

/** Recognises an RDMA device that is only there because it speeds up a cloud host's Ethernet. */
final class CloudInterfaces {
  private CloudInterfaces() {}

  /**
   * Returns whether its interface is bound to Hyper-V's synthetic one, as Azure's accelerated
   * networking is. Such a device is often listed before the InfiniBand one.
   *
   * @param device its folder under {@code /sys/class/infiniband}
   */
  static boolean acceleratesEthernet(Path device) {
    try (Stream<Path> interfaces = Files.list(device.resolve("device/net"))) {
      return interfaces.anyMatch(each -> isSynthetic(each.resolve("master/device/driver")));
    } catch (IOException noInterfaces) {
      return false;
    }
  }

  private static boolean isSynthetic(Path driver) {
    try {
      return Files.readSymbolicLink(driver).endsWith("hv_netvsc");
    } catch (IOException noMaster) {
      return false;
    }
  }
}
