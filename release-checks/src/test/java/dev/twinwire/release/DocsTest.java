package dev.twinwire.release;

import static org.assertj.core.api.Assertions.assertThat;

import dev.twinwire.Settings;
import java.io.IOException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Holds the manual to the code. {@code scripts/refresh docs} copies snippets into their pages. */
class DocsTest {
  private static final Pattern SNIPPET =
      Pattern.compile("(?ms)^ *// doc:begin (\\S+)\\n(.*?)^ *// doc:end$");
  private static final Pattern JAVA_BLOCK =
      Pattern.compile("(?ms)^(?:<!-- doc:(\\S+) -->\\n)? *```java\\b[^\\n]*\\n(.*?)^ *```$");
  private static final Pattern LINK =
      Pattern.compile("(?m)(?:\\]\\(|\\b(?:src|href)=\"|^\\[[^\\]]+\\]: +)([^\\s)\"]+)");
  private static final Pattern HEADING = Pattern.compile("(?m)^#+ +(.*)$");
  private static final Pattern QUANTITY = Pattern.compile("([\\d,]+)(?: (KiB|MiB|GiB|ms|s))?");

  @Test
  void javaBlocksRepeatCompiledSnippets() throws IOException {
    Map<String, String> snippets = snippets();
    List<String> wrong = new ArrayList<>();
    for (Path page : pages()) {
      if (Checkout.isRefreshing("docs")) {
        Files.writeString(page, refreshed(Checkout.read(page), snippets));
      }
      String text = Checkout.read(page);
      for (MatchResult block : JAVA_BLOCK.matcher(text).results().toList()) {
        String place = name(page) + ":" + (text.substring(0, block.start()).lines().count() + 1);
        if (block.group(1) == null) {
          wrong.add(place + " needs <!-- doc:NAME --> on the line before");
        } else if (!snippets.containsKey(block.group(1))) {
          wrong.add(place + " names " + block.group(1) + ", which no source has");
        } else if (!snippets.get(block.group(1)).equals(block.group(2))) {
          wrong.add(place + " differs from its source; run scripts/refresh docs");
        }
      }
    }
    assertThat(wrong).isEmpty();
  }

  @Test
  void relativeLinksAndImagesResolve() {
    List<String> broken = new ArrayList<>();
    for (Path page : pages()) {
      LINK.matcher(prose(page).replaceAll("`[^`\\n]*`", ""))
          .results()
          .map(link -> URI.create(link.group(1)))
          .filter(link -> !link.isAbsolute() && !resolves(page, link))
          .forEach(link -> broken.add(name(page) + " links to " + link));
    }
    assertThat(broken).isEmpty();
  }

  @Test
  void settingsPageHasEverySettingWithItsDefault() throws ReflectiveOperationException {
    Map<String, String> documented = new TreeMap<>();
    int column = -1;
    for (String line : Checkout.read(Checkout.ROOT.resolve("docs/settings.md")).lines().toList()) {
      List<String> cells =
          Stream.of(line.replace("`", "").split("\\|")).map(String::strip).toList();
      if (!line.startsWith("|")) {
        column = -1;
      } else if (cells.contains("default")) {
        column = cells.indexOf("default");
      } else if (column > 0 && line.startsWith("| `")) {
        documented.put(cells.get(1), normalised(cells.get(column)));
      }
    }
    assertThat(documented).containsExactlyInAnyOrderEntriesOf(defaults());
  }

  private static Map<String, String> defaults() throws ReflectiveOperationException {
    Map<String, String> defaults = new TreeMap<>();
    for (Method setter : Settings.Builder.class.getDeclaredMethods()) {
      if (Modifier.isPublic(setter.getModifiers()) && setter.getParameterCount() == 1) {
        Object value = Settings.class.getMethod(setter.getName()).invoke(Settings.defaults());
        defaults.put(setter.getName(), Objects.toString(value, "none"));
      }
    }
    return defaults;
  }

  /** Turns a default as people write it into what its value's {@code toString} gives. */
  private static String normalised(String cell) {
    Matcher quantity = QUANTITY.matcher(cell);
    if (!quantity.matches()) {
      return cell.startsWith("none") ? "none" : cell;
    }
    long number = Long.parseLong(quantity.group(1).replace(",", ""));
    return switch (Objects.toString(quantity.group(2), "")) {
      case "KiB" -> Long.toString(number << 10);
      case "MiB" -> Long.toString(number << 20);
      case "GiB" -> Long.toString(number << 30);
      case "ms" -> Duration.ofMillis(number).toString();
      case "s" -> Duration.ofSeconds(number).toString();
      default -> Long.toString(number);
    };
  }

  private static List<Path> pages() {
    List<Path> pages = new ArrayList<>(Checkout.files(Checkout.ROOT.resolve("docs"), ".md"));
    Stream.of("README.md", "CONTRIBUTING.md", "examples/README.md")
        .map(Checkout.ROOT::resolve)
        .forEach(pages::add);
    return pages;
  }

  private static Map<String, String> snippets() {
    Map<String, String> snippets = new HashMap<>();
    for (Path project : Checkout.projects()) {
      for (Path source : Checkout.files(project.resolve("src"), ".java")) {
        for (MatchResult snippet : SNIPPET.matcher(Checkout.read(source)).results().toList()) {
          String code =
              snippet.group(2).stripTrailing().stripIndent().replaceFirst("^\\n+", "") + "\n";
          assertThat(snippets.put(snippet.group(1), code))
              .as("a second snippet %s", snippet.group(1))
              .isNull();
        }
      }
    }
    return snippets;
  }

  private static String refreshed(String text, Map<String, String> snippets) {
    return JAVA_BLOCK
        .matcher(text)
        .replaceAll(block ->
            Matcher.quoteReplacement(
                text.substring(block.start(), block.start(2))
                    + snippets.getOrDefault(block.group(1), block.group(2))
                    + text.substring(block.end(2), block.end())));
  }

  private static boolean resolves(Path page, URI link) {
    Path target = link.getPath().isEmpty() ? page : page.resolveSibling(link.getPath()).normalize();
    if (!target.startsWith(Checkout.ROOT) || !Files.exists(target)) {
      return false;
    }
    return link.getFragment() == null
        || !target.toString().endsWith(".md")
        || HEADING
            .matcher(prose(target))
            .results()
            .anyMatch(heading -> anchor(heading.group(1)).equals(link.getFragment()));
  }

  private static String anchor(String heading) {
    return heading.toLowerCase(Locale.ROOT).replaceAll("[^\\p{L}\\p{N} _-]", "").replace(' ', '-');
  }

  private static String prose(Path page) {
    return Checkout.read(page).replaceAll("(?ms)^ *```.*?^ *```$", "");
  }

  private static Path name(Path page) {
    return Checkout.ROOT.relativize(page);
  }
}
