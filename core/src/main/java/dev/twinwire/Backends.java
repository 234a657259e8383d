package dev.twinwire;

import dev.twinwire.core.stats.Log;
import dev.twinwire.spi.Backend;
import dev.twinwire.spi.BackendProvider;
import dev.twinwire.spi.TransportException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.ServiceLoader;

/** Finds the backend that the settings name. */
final class Backends {
  private static final String AUTO = "auto";

  private Backends() {}

  static Backend select(Settings settings) {
    List<BackendProvider> providers = new ArrayList<>();
    ServiceLoader.load(BackendProvider.class, Backends.class.getClassLoader())
        .forEach(providers::add);
    return select(providers, settings);
  }

  static Backend select(List<BackendProvider> providers, Settings settings) {
    if (settings.backend().equals(AUTO)) {
      return best(providers, settings);
    }
    for (BackendProvider provider : providers) {
      if (provider.name().equals(settings.backend())) {
        return provider.create();
      }
    }
    List<String> names = providers.stream().map(BackendProvider::name).sorted().toList();
    throw unavailable(
        "there is no backend '"
            + settings.backend()
            + "'; choose auto or one of "
            + names
            + ", or add its jar");
  }

  /**
   * Takes the first by rank on which a worker can start. Rank 0, the simulator's, is never taken.
   */
  private static Backend best(List<BackendProvider> providers, Settings settings) {
    List<BackendProvider> ranked =
        providers.stream()
            .filter(provider -> provider.rank() > 0)
            .sorted(Comparator.comparingInt(BackendProvider::rank).reversed())
            .toList();
    List<String> passedOver = new ArrayList<>();
    for (BackendProvider provider : ranked) {
      try {
        Backend backend = provider.create();
        Twinwire.tryOut(backend, settings);
        String why =
            passedOver.isEmpty() ? "it is the best one installed" : String.join("; ", passedOver);
        Log.info("chose the backend " + provider.name() + ", because " + why);
        return backend;
      } catch (TransportException | LimitException e) {
        passedOver.add(provider.name() + " is unavailable: " + e.getMessage());
      }
    }
    throw unavailable(
        passedOver.isEmpty()
            ? "no backend is installed; depend on dev.twinwire:twinwire"
            : String.join("; ", passedOver));
  }

  private static TransportException unavailable(String message) {
    return new TransportException(TransportException.Reason.UNAVAILABLE, message);
  }
}
