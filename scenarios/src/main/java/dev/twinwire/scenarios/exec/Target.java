package dev.twinwire.scenarios.exec;

import dev.twinwire.core.settings.Words;
import dev.twinwire.scenarios.harness.Fabric;
import dev.twinwire.scenarios.harness.RealFabric;
import dev.twinwire.scenarios.harness.SimulatedFabric;
import dev.twinwire.scenarios.script.Header;
import dev.twinwire.scenarios.script.Verb;
import dev.twinwire.sim.Profile;
import dev.twinwire.sim.Simulation;
import dev.twinwire.spi.Backend;
import java.net.InetAddress;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** What scripts run on: the simulator, or a real backend with every node in this process. */
public final class Target {
  /** With wrapping counters, the clock wraps this long into the run. */
  private static final long WRAP_NANOS = 500_000;

  private final @Nullable Backend backend;
  private final @Nullable InetAddress address;

  private final Header.@Nullable Profile device;

  private Target(
      @Nullable Backend backend, @Nullable InetAddress address, Header.@Nullable Profile device) {
    this.device = device;
    this.backend = backend;
    this.address = address;
  }

  public static Target simulator() {
    return new Target(null, null, null);
  }

  /** Returns the simulator, for which scripts are generated with this device alone. */
  public static Target simulator(Profile only) {
    return new Target(
        null, null, Header.Profile.valueOf(only.name().toUpperCase(Locale.ROOT).replace('-', '_')));
  }

  /** Returns the simulator, for which scripts are generated with the TCP backend over pipes. */
  public static Target piped() {
    return new Target(null, null, Header.Profile.TCP);
  }

  /** Returns a target on the device with this local address, or with null the default one. */
  public static Target real(Backend backend, @Nullable InetAddress address) {
    return new Target(backend, address, null);
  }

  /** Returns the device that generated scripts name; null if each draws its own. */
  public Header.@Nullable Profile device() {
    return device;
  }

  public boolean isSimulated() {
    return backend == null;
  }

  /** Returns whether steps with this verb can be carried out here. */
  public boolean reproduces(Verb verb) {
    return switch (verb) {
      case STALL, DELAY, PARTITION, KILL, POWER_OFF, LOSE_CONNECTION_EVENT, REJECT_CONNECTION ->
          isSimulated();
      default -> true;
    };
  }

  Fabric open(Header header, boolean traced) {
    if (backend != null) {
      return new RealFabric(() -> backend, address);
    }
    boolean wraps = header.modes().contains(Header.Mode.WRAP_COUNTERS);
    boolean piped = header.device() == Header.Profile.TCP;
    return new SimulatedFabric(
        Simulation.builder()
            .seed(header.seed())
            // Pipes need only the host of a profile, and this one has no pin limit.
            .profile(piped ? Profile.rxe() : Profile.named(Words.of(header.device())))
            .singleThreaded(true)
            .trace(traced)
            .clockOrigin(wraps ? Long.MAX_VALUE - WRAP_NANOS : 0),
        piped,
        piped || !header.paths().isEmpty());
  }
}
