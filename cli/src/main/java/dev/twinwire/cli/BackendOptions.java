package dev.twinwire.cli;

import dev.twinwire.Settings;
import dev.twinwire.Twinwire;
import dev.twinwire.sim.Profile;
import dev.twinwire.spi.Backend;
import dev.twinwire.spi.BackendProvider;
import java.net.InetAddress;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.ServiceLoader;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The mixin for {@code --backend} and {@code --address}. It never switches backend silently. */
final class BackendOptions {
  static final String SIM = "sim";

  /** The start of the help for {@code --profile}. */
  static final String PROFILES =
      "The simulated device: rxe, strict, tiny, mlx5, bnxt, irdma, qedr or mana; with -64k after it, on 64 KiB pages";

  @Option(
      names = "--backend",
      paramLabel = "NAME",
      description =
          "sim, verbs, tcp or shm; for perf and memory also best, or a list such as shm,tcp (default: ${DEFAULT-VALUE}).")
  private String name;

  @Option(
      names = "--address",
      paramLabel = "IP",
      description =
          "The local address, which selects the device (default: for verbs that of the first"
              + " active device, for tcp and shm loopback).")
  private @Nullable InetAddress address;

  BackendOptions() {
    this(SIM);
  }

  BackendOptions(String defaultName) {
    name = defaultName;
  }

  String name() {
    return name.toLowerCase(Locale.ROOT);
  }

  boolean isSim() {
    return name().equals(SIM);
  }

  /** Returns {@code --address}, which is a mistake on the simulator. */
  @Nullable InetAddress address() {
    CommandFailure.require(
        address == null || !isSim(), "--address is for --backend verbs, tcp or shm");
    return address;
  }

  /** Returns the profile that {@code --profile} names, which is a mistake on a real backend. */
  Profile profile(String profileName) {
    CommandFailure.require(isSim(), "--profile is for --backend sim");
    try {
      return Profile.named(profileName);
    } catch (IllegalArgumentException e) {
      throw CommandFailure.usage(String.valueOf(e.getMessage()));
    }
  }

  /** Creates the backend, or throws what ends the command with the right status. */
  Backend create() {
    return provider(name).create();
  }

  /** Opens a context, which may have several backends. */
  Twinwire open(Settings.Builder settings) {
    if (name().contains(",")) {
      Stream.of(name.split(",", -1)).forEach(each -> provider(each.strip()));
    } else if (!name().equals("best")) {
      return Twinwire.open(create(), settings.build());
    }
    CommandFailure.require(
        !name().contains(SIM), "the simulator cannot be part of a list of backends");
    return Twinwire.open(settings.backend(name()).build());
  }

  static BackendProvider provider(String name) {
    List<BackendProvider> all = providers();
    for (BackendProvider provider : all) {
      if (provider.name().equalsIgnoreCase(name)) {
        return provider;
      }
    }
    throw CommandFailure.usage(
        "there is no backend '%s'; choose one of %s"
            .formatted(name, String.join(", ", all.stream().map(BackendProvider::name).toList())));
  }

  /** Returns the installed backends, best first. */
  static List<BackendProvider> providers() {
    return ServiceLoader.load(BackendProvider.class).stream()
        .map(ServiceLoader.Provider::get)
        .sorted(Comparator.comparingInt(BackendProvider::rank).reversed())
        .toList();
  }
}
