package dev.twinwire.core.device;

import dev.twinwire.spi.CompletionQueue;
import dev.twinwire.spi.Device;
import dev.twinwire.spi.Domain;
import dev.twinwire.spi.SharedReceiveQueue;
import dev.twinwire.spi.Trait;
import dev.twinwire.spi.internal.SoftwareDevice;
import java.net.InetAddress;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * One of a worker's devices, with the objects that all endpoints on it share.
 *
 * @param backend the name by which users know this path
 */
public record Nic(
    String backend,
    Device device,
    Set<Trait> traits,
    Sizing sizing,
    Domain domain,
    CompletionQueue completions,
    @Nullable SharedReceiveQueue sharedQueue) {
  public boolean isHardware() {
    return !(device instanceof SoftwareDevice);
  }

  public boolean answersWithoutHost() {
    return traits.contains(Trait.ANSWERS_WITHOUT_HOST);
  }

  /** Returns false if a connect to this host cannot work, whatever runs there. */
  public boolean reaches(InetAddress peer) {
    if (device instanceof SoftwareDevice software) {
      return software.reaches(peer);
    }
    return !peer.isLoopbackAddress() || device.address().isLoopbackAddress();
  }
}
