package dev.twinwire.core.device;

import dev.twinwire.Settings;
import dev.twinwire.spi.Backend;
import dev.twinwire.spi.Device;
import dev.twinwire.spi.Host;
import dev.twinwire.spi.internal.SoftwareBackend;
import java.net.InetAddress;
import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The backends of a context, best first. Each of its workers has a device of each.
 *
 * @param deviceAddress what the setting {@code device} means on this host
 * @param remark what the error of a failed connect adds about other backends; may be empty
 */
public record Lineup(List<Backend> backends, @Nullable InetAddress deviceAddress, String remark) {
  public Lineup {
    backends = List.copyOf(backends);
    if (backends.isEmpty() || backends.stream().filter(Lineup::isHardware).count() > 1) {
      throw new IllegalArgumentException(
          "a worker needs a backend, and can have only one that chooses its own memory keys, not "
              + backends.stream().filter(Lineup::isHardware).map(Backend::name).toList());
    }
  }

  public static Lineup of(List<Backend> backends, Settings settings, String remark) {
    return new Lineup(backends, Addresses.ofDevice(settings, backends), remark);
  }

  /** Returns whether it cannot follow another backend. */
  public static boolean isHardware(Backend backend) {
    return !(backend instanceof SoftwareBackend);
  }

  /** Returns the backend that chooses the keys, and that a worker sleeps in. */
  public Backend leader() {
    return backends.get(leaderIndex());
  }

  int leaderIndex() {
    int leader = 0;
    for (int i = backends.size() - 1; i >= 0; i--) {
      if (!(backends.get(i) instanceof SoftwareBackend software)) {
        return i;
      }
      leader = software.canLead() ? i : leader;
    }
    return leader;
  }

  public Host host() {
    return leader().host();
  }

  public String name() {
    return backends.stream().map(Backend::name).collect(Collectors.joining(","));
  }

  /** With a wildcard and a chosen device, software listens everywhere and hardware on that one. */
  public Device open(Backend backend, Settings settings) {
    InetAddress given = settings.address();
    return backend.open(
        deviceAddress != null && (given == null || isHardware(backend)) ? deviceAddress : given);
  }
}
