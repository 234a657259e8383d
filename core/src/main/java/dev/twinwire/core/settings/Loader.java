package dev.twinwire.core.settings;

import dev.twinwire.Settings;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.time.Duration;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;

/** Applies settings that are given as text. */
public final class Loader {
  private static final String ENVIRONMENT_PREFIX = "TWINWIRE_";

  /** The launcher's variables, which share the prefix. */
  private static final List<String> NOT_SETTINGS =
      List.of("TWINWIRE_JAVA_OPTS", "TWINWIRE_NO_BUILD");

  /** A byte-order mark, read as UTF-8 and as Latin-1. */
  private static final List<String> MARKS = List.of("\uFEFF", "\u00EF\u00BB\u00BF");

  private static final int LONGEST_QUOTE = 80;

  private final Map<String, BiConsumer<Settings.Builder, String>> setters = new LinkedHashMap<>();
  private final String prefix;

  /** Spells a name as the source would. */
  private final UnaryOperator<String> spelling;

  private Loader(String prefix, UnaryOperator<String> spelling) {
    this.prefix = prefix;
    this.spelling = spelling;
    setters.put(
        "backend",
        (to, text) ->
            to.backend(String.join(",", BackendNames.parse(text, BackendNames.installed()))));
    setters.put("address", (to, text) -> to.address(address(text)));
    setters.put("device", Settings.Builder::device);
    setters.put(
        "traffic-class",
        (to, text) -> to.trafficClass(Setting.toInt(amount(Quantity.NUMBER, text))));
    setters.put(
        "spin-time", (to, text) -> to.spinTime(Duration.ofNanos(amount(Quantity.TIME, text))));
    for (Setting setting : Setting.values()) {
      Quantity quantity = setting.quantity();
      setters.put(
          Words.of(setting),
          (to, text) ->
              setting.apply(to, quantity == null ? onOrOff(text) : amount(quantity, text)));
    }
  }

  /** Applies the entries whose keys begin with the prefix. It may throw after some. */
  public static void load(Map<String, ?> entries, String prefix, Settings.Builder to) {
    new Loader(prefix, name -> prefix + name).apply(entries, to);
  }

  public static void loadEnvironment(Map<String, String> variables, Settings.Builder to) {
    Map<String, String> ours = new HashMap<>(variables);
    NOT_SETTINGS.forEach(ours::remove);
    new Loader(
            ENVIRONMENT_PREFIX,
            name -> ENVIRONMENT_PREFIX + name.toUpperCase(Locale.ROOT).replace('-', '_'))
        .apply(ours, to);
  }

  private void apply(Map<String, ?> entries, Settings.Builder to) {
    Map<String, String> keyOf = new HashMap<>();
    // In order, so that the same mistake is named each time.
    new TreeMap<>(entries)
        .forEach((key, value) -> {
          requireUnmarked(key);
          if (key.strip().regionMatches(true, 0, prefix, 0, prefix.length())) {
            String name = nameOf(key);
            String earlier = keyOf.put(name, key);
            if (earlier != null) {
              throw new IllegalArgumentException(
                  quote(earlier) + " and " + quote(key) + " are the same setting; give one");
            }
            set(to, name, key, value == null ? "" : value.toString().strip());
          }
        });
  }

  /** The mark would hide the prefix, and the setting would be passed over in silence. */
  private void requireUnmarked(String key) {
    for (String mark : MARKS) {
      if (key.regionMatches(true, 0, mark + prefix, 0, mark.length() + prefix.length())) {
        throw new IllegalArgumentException(
            "the key "
                + quote(key.substring(mark.length()))
                + " begins with a byte-order mark; save its file without one");
      }
    }
  }

  private String nameOf(String key) {
    String word = key.strip().substring(prefix.length());
    List<String> names = List.copyOf(setters.keySet());
    String name = Words.find(word, names, each -> each);
    if (name == null) {
      throw new IllegalArgumentException(
          "there is no setting "
              + quote(key)
              + "; the nearest is '"
              + spelling.apply(Words.nearest(word, names))
              + "'");
    }
    return name;
  }

  private void set(Settings.Builder to, String name, String key, String text) {
    try {
      if (text.isEmpty()) {
        throw new IllegalArgumentException("give it a value, or leave it out");
      }
      Objects.requireNonNull(setters.get(name)).accept(to, text);
    } catch (IllegalArgumentException e) {
      throw new IllegalArgumentException(
          key + " cannot be " + quote(text) + ": " + e.getMessage(), e);
    }
  }

  private static long amount(Quantity quantity, String text) {
    return quantity
        .parse(text)
        .orElseThrow(() -> new IllegalArgumentException(quantity.suggest(text)));
  }

  private static long onOrOff(String text) {
    return Setting.parseSwitch(text)
        .orElseThrow(() -> new IllegalArgumentException(Words.suggest(text, Setting.SWITCH_WORDS)));
  }

  private static InetAddress address(String text) {
    try {
      // What can only be meant as a literal is never sent to a name server.
      boolean literal = text.contains(":") || !text.matches("[\\w.-]*[a-zA-Z][\\w.-]*");
      return literal ? InetAddress.ofLiteral(text) : InetAddress.getByName(text);
    } catch (UnknownHostException | IllegalArgumentException e) {
      throw new IllegalArgumentException(
          "expected an IP address such as 10.0.0.7 or 0.0.0.0, with no port, or a known host name; 'device' takes an interface or a subnet",
          e);
    }
  }

  private static String quote(String text) {
    String start =
        text.codePoints()
            .limit(LONGEST_QUOTE)
            .mapToObj(
                c -> Character.isISOControl(c) ? "\\u%04x".formatted(c) : Character.toString(c))
            .collect(Collectors.joining());
    return "'" + start + (text.length() > LONGEST_QUOTE ? "…'" : "'");
  }
}
