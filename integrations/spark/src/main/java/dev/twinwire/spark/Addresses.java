package dev.twinwire.spark;

import dev.twinwire.Settings;
import dev.twinwire.Twinwire;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.UnknownHostException;

/** Chooses where an executor listens. */
final class Addresses {
  private Addresses() {}

  /**
   * Returns the settings with an address that other hosts can reach: the one that they give, else
   * the RDMA device's, else the one by which Spark knows this executor.
   */
  static Settings choose(Settings settings, String sparkHost) {
    if (settings.address() != null
        || settings.device() != null
        || !byDefault(settings).isLoopbackAddress()) {
      return settings;
    }
    try {
      return settings.toBuilder().address(InetAddress.getByName(sparkHost)).build();
    } catch (UnknownHostException e) {
      throw new UncheckedIOException(
          "cannot resolve this executor's name " + sparkHost + "; set spark.twinwire.device", e);
    }
  }

  /** Returns the address that a worker takes by itself, or throws why none can start here. */
  static InetAddress byDefault(Settings settings) {
    try (Twinwire trial = Twinwire.open(settings)) {
      return trial.newWorker().address();
    }
  }
}
