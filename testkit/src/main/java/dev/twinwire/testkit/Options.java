package dev.twinwire.testkit;

import dev.twinwire.sim.Profile;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.extension.ExtensionConfigurationException;
import org.junit.jupiter.api.extension.ExtensionContext;

/** What the annotation and the configuration ask of one test. */
record Options(
    String backend,
    @Nullable InetAddress address,
    long firstSeed,
    long seeds,
    List<Profile> profiles,
    Duration patience,
    Duration timeout,
    List<Fault> faults,
    @Nullable List<Strike> script,
    boolean failOnForeignThreads,
    Path reports) {
  static final String SIMULATOR = "sim";

  static Options of(ClusterTest test, ExtensionContext context) {
    if (test.seeds() < 1 || test.timeoutSeconds() < 1 || test.profiles().length == 0) {
      throw new ExtensionConfigurationException(
          "@ClusterTest needs at least one seed, one profile and one second");
    }
    String backend = text(context, "backend").orElse(SIMULATOR);
    Optional<Long> seed = number(context, "seed", Long.MIN_VALUE);
    long seeds = number(context, "seeds", 1).orElse(backend.equals(SIMULATOR) ? test.seeds() : 1L);
    Duration patience = Duration.ofMillis(number(context, "patience", 1).orElse(2000L));
    Optional<List<Strike>> script = text(context, "faults").map(Strike::parseAll);
    if (script.isPresent() && !script.get().isEmpty() && seed.isEmpty()) {
      throw new ExtensionConfigurationException(
          "twinwire.faults belongs to one run, so it needs that run's twinwire.seed");
    }
    return new Options(
        backend,
        text(context, "address").map(Options::resolve).orElse(null),
        seed.orElse(0L),
        seed.isPresent() ? 1 : seeds,
        Arrays.stream(test.profiles()).map(Profile::named).toList(),
        patience,
        Collections.max(List.of(patience, Duration.ofSeconds(test.timeoutSeconds()))),
        backend.equals(SIMULATOR) ? List.of(test.faults()) : List.of(),
        script.orElse(null),
        flag(context, "failOnForeignThreads") || test.failOnForeignThreads(),
        text(context, "reports").map(Path::of).orElseGet(Options::buildFolder));
  }

  private static Path buildFolder() {
    boolean gradle = Files.isDirectory(Path.of("build")) && !Files.isDirectory(Path.of("target"));
    return Path.of(gradle ? "build" : "target", "twinwire");
  }

  private static boolean flag(ExtensionContext context, String name) {
    String value = text(context, name).orElse("false");
    if (!value.equals("true") && !value.equals("false")) {
      throw new ExtensionConfigurationException(
          "twinwire." + name + " must be true or false, not " + value);
    }
    return value.equals("true");
  }

  boolean isSimulated() {
    return backend.equals(SIMULATOR);
  }

  Profile profile(long seed) {
    return profiles.get(Math.floorMod(seed, profiles.size()));
  }

  private static Optional<String> text(ExtensionContext context, String name) {
    return context
        .getConfigurationParameter("twinwire." + name)
        .map(String::strip)
        .filter(value -> !value.isEmpty());
  }

  private static Optional<Long> number(ExtensionContext context, String name, long least) {
    return text(context, name).map(value -> parse("twinwire." + name, value, least));
  }

  private static long parse(String key, String text, long least) {
    long value;
    try {
      value = Long.parseLong(text);
    } catch (NumberFormatException e) {
      throw new ExtensionConfigurationException(key + " must be a whole number, not " + text, e);
    }
    if (value < least) {
      throw new ExtensionConfigurationException(
          key + " must be at least " + least + ", not " + text);
    }
    return value;
  }

  private static InetAddress resolve(String address) {
    try {
      return InetAddress.getByName(address);
    } catch (UnknownHostException e) {
      throw new ExtensionConfigurationException("twinwire.address is unknown: " + address, e);
    }
  }
}
