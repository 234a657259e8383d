package dev.twinwire;

import static dev.twinwire.core.settings.BackendNames.AUTO;
import static dev.twinwire.core.settings.BackendNames.BEST;

import dev.twinwire.core.device.Addresses;
import dev.twinwire.core.device.Lineup;
import dev.twinwire.core.settings.BackendNames;
import dev.twinwire.core.stats.Log;
import dev.twinwire.spi.Backend;
import dev.twinwire.spi.BackendProvider;
import dev.twinwire.spi.TransportException;
import java.net.InetAddress;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.ToIntFunction;
import java.util.stream.Collectors;

/** Finds the backends that the settings name. */
final class Backends {
  private static final String TRY_BEST =
      "if the peer may have another backend, set Settings.backend to " + BEST + " at both ends";

  private final List<BackendProvider> providers;
  private final Settings settings;
  private final List<Backend> created = new ArrayList<>();
  private final List<String> passedOver = new ArrayList<>();

  private Backends(List<BackendProvider> providers, Settings settings) {
    this.providers = providers;
    this.settings = settings;
  }

  static Lineup select(Settings settings) {
    return select(BackendNames.installed(), settings);
  }

  static Lineup select(List<BackendProvider> providers, Settings settings) {
    return new Backends(providers, settings).select();
  }

  /** Lines up backends that the caller has made. */
  static Lineup given(List<Backend> backends, Settings settings) {
    return Lineup.of(backends, settings, backends.size() == 1 ? TRY_BEST : "");
  }

  private Lineup select() {
    List<String> names;
    try {
      names = BackendNames.parse(settings.backend(), providers);
    } catch (IllegalArgumentException e) {
      throw unavailable(String.valueOf(e.getMessage()));
    }
    if (names.equals(List.of(AUTO))) {
      return firstThatWorks();
    }
    if (names.equals(List.of(BEST))) {
      return allThatWork(ranked(BackendProvider::pathRank));
    }
    List<BackendProvider> named = names.stream().map(this::find).toList();
    return named.size() == 1
        ? given(List.of(named.getFirst().create()), settings)
        : allThatWork(named);
  }

  private BackendProvider find(String name) {
    return providers.stream().filter(each -> each.name().equals(name)).findFirst().orElseThrow();
  }

  /** Rank 0, which the simulator has, is never taken. */
  private List<BackendProvider> ranked(ToIntFunction<BackendProvider> rank) {
    return providers.stream()
        .filter(provider -> rank.applyAsInt(provider) > 0)
        .sorted(Comparator.comparingInt(rank).reversed())
        .toList();
  }

  private Lineup firstThatWorks() {
    for (BackendProvider provider : ranked(BackendProvider::rank)) {
      try {
        created.add(provider.create());
        Lineup lineup =
            new Lineup(List.of(created.getLast()), Addresses.ofDevice(settings, created), TRY_BEST);
        if (narrowsTheWildcard(Twinwire.tryOut(lineup, settings))) {
          passedOver.add(
              provider.name()
                  + " would not listen on every address; the backend "
                  + BEST
                  + " serves both");
          continue;
        }
        Log.info(
            "chose the backend "
                + provider.name()
                + ", because "
                + (passedOver.isEmpty()
                    ? "it is the best one installed"
                    : String.join("; ", passedOver)));
        return lineup;
      } catch (TransportException | LimitException e) {
        passOver(provider.name(), e);
      }
    }
    throw noneWorks();
  }

  /** A program that gives the wildcard alone relies on being reached at any of its addresses. */
  private boolean narrowsTheWildcard(InetAddress opened) {
    InetAddress given = settings.address();
    return given != null
        && given.isAnyLocalAddress()
        && !opened.isAnyLocalAddress()
        && settings.device() == null;
  }

  private Lineup allThatWork(List<BackendProvider> wanted) {
    for (BackendProvider provider : wanted) {
      try {
        created.add(provider.create());
      } catch (TransportException e) {
        passOver(provider.name(), e);
      }
    }
    InetAddress device = Addresses.ofDevice(settings, created);
    List<Backend> working = new ArrayList<>(created);
    working.removeIf(backend -> !works(new Lineup(List.of(backend), device, "")));
    for (Backend second : working.stream().filter(Lineup::isHardware).skip(1).toList()) {
      working.remove(second);
      passedOver.add(second.name() + " is left out: a worker has one backend with keys of its own");
    }
    // The others' buffers are pinned too, so a NIC that fits alone may not fit with them.
    while (working.size() > 1 && !works(new Lineup(working, device, ""))) {
      working.remove(new Lineup(working, device, "").leader());
    }
    if (working.isEmpty()) {
      throw noneWorks();
    }
    // Each reason goes on to its remedy, which the log has.
    String absent =
        passedOver.stream()
            .map(reason -> reason.split(";", 2)[0])
            .collect(Collectors.joining("; "));
    Lineup lineup = new Lineup(working, device, absent);
    Log.info(
        "chose the backends "
            + lineup.name()
            + (passedOver.isEmpty() ? "" : ", because " + String.join("; ", passedOver)));
    return lineup;
  }

  private boolean works(Lineup lineup) {
    try {
      Twinwire.tryOut(lineup, settings);
      return true;
    } catch (TransportException | LimitException e) {
      passOver(lineup.leader().name(), e);
      return false;
    }
  }

  private void passOver(String name, RuntimeException cause) {
    passedOver.add(name + " is unavailable: " + cause.getMessage());
  }

  private TransportException noneWorks() {
    return unavailable(
        passedOver.isEmpty()
            ? "no backend is installed; depend on dev.twinwire:twinwire"
            : String.join("; ", passedOver));
  }

  private static TransportException unavailable(String message) {
    return new TransportException(TransportException.Reason.UNAVAILABLE, message);
  }
}
