package dev.twinwire.scenarios.conformance;

import dev.twinwire.sim.Profile;
import dev.twinwire.spi.Backend;
import dev.twinwire.spi.TransportException;
import java.net.InetAddress;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The backend and device that the suite judges. */
public abstract class Subject {
  Subject() {}

  /**
   * Returns a device of this host.
   *
   * @param address the address that selects it, or null for the backend's default
   * @throws TransportException {@code UNAVAILABLE} if it cannot be opened
   */
  public static Subject real(Backend backend, @Nullable InetAddress address) {
    return new RealSubject(backend, address);
  }

  /** Returns the simulator with one kind of device. */
  public static Subject simulated(Profile profile, long seed) {
    return new SimSubject(profile, seed);
  }

  /** Returns the TCP backend over sockets in memory, whose reads and writes the seed cuts. */
  public static Subject piped(long seed) {
    return new SimSubject(null, seed);
  }

  /** Returns the name of its backend. */
  public abstract String backend();

  /** Returns what identifies the cases run so far, for the report. */
  public abstract Map<String, Object> facts();

  /** Returns its name in the table of deviations, unless the device is unknown. */
  abstract Optional<String> column();

  /** Returns the simulated device, unless it is a real one. */
  public Optional<Profile> profile() {
    return Optional.empty();
  }

  /** Returns whether it is soft-RoCE, or the simulator's profile of it. */
  public final boolean isSoftRoce() {
    return column().equals(Optional.of("rxe"));
  }

  /** Returns fresh hosts. On the simulator, the name and the seed decide the order of events. */
  public abstract Testbed newTestbed(String caseName);
}
