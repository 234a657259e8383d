package dev.twinwire.core.settings;

import dev.twinwire.spi.BackendProvider;
import java.util.List;
import java.util.ServiceLoader;
import java.util.stream.Stream;

/** Reads the setting {@code backend}. */
public final class BackendNames {
  public static final String AUTO = "auto";
  public static final String BEST = "best";

  private BackendNames() {}

  public static List<BackendProvider> installed() {
    return ServiceLoader.load(BackendProvider.class, BackendNames.class.getClassLoader()).stream()
        .map(ServiceLoader.Provider::get)
        .toList();
  }

  /**
   * Returns the names in it as their providers spell them; or {@link #AUTO} or {@link #BEST} alone.
   *
   * @throws IllegalArgumentException if one is unknown
   */
  public static List<String> parse(String setting, List<BackendProvider> providers) {
    List<String> known = providers.stream().map(BackendProvider::name).sorted().toList();
    List<String> choices = Stream.concat(known.stream(), Stream.of(AUTO, BEST)).toList();
    List<String> names =
        Stream.of(setting.split(",", -1))
            .map(word -> spell(word.strip(), choices, known))
            .distinct()
            .toList();
    if (names.size() > 1 && !known.containsAll(names)) {
      throw new IllegalArgumentException(
          "auto and best cannot be part of a list of backends; list some of " + known);
    }
    return names;
  }

  private static String spell(String word, List<String> choices, List<String> known) {
    String name = choices.contains(word) ? word : Words.find(word, choices, each -> each);
    if (name == null) {
      throw new IllegalArgumentException(
          "there is no backend '%s'; the nearest is '%s'; choose auto, best or some of %s, or add its jar"
              .formatted(word, Words.nearest(word, choices), known));
    }
    return name;
  }
}
