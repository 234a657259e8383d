package dev.twinwire.release;

import static org.assertj.core.api.Assertions.assertThat;

import dev.twinwire.release.Checkout.Library;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;

/** Holds the exported API to the listings in api/, which {@code scripts/refresh api} rewrites. */
class ApiListingTest {
  private static final Path FOLDER = Checkout.ROOT.resolve("api");
  private static final String SPI_TYPE = "dev.twinwire.spi.Host: is public abstract interface";

  @Test
  void exportedApiIsAsListed() throws IOException, IllegalAccessException {
    Map<Path, List<String>> exported = new TreeMap<>();
    Checkout.files(FOLDER, ".txt").forEach(file -> exported.put(file, List.of()));
    for (Library library : Checkout.libraries()) {
      exported.put(FOLDER.resolve(library.name() + ".txt"), ApiListing.of(library));
    }
    List<String> breaks = new ArrayList<>();
    exported.forEach((file, lines) -> breaks.addAll(ApiListing.breaks(listed(file), lines)));
    boolean refreshing = Checkout.isRefreshing("api");
    if (!(refreshing && Boolean.getBoolean("twinwire.allowBreaking"))) {
      assertThat(String.join("\n", breaks))
          .withFailMessage(
              "This breaks users of the API. If you mean to, run scripts/refresh api --allow-breaking%n%s",
              String.join("\n", breaks))
          .isEmpty();
    }
    for (Map.Entry<Path, List<String>> module : exported.entrySet()) {
      if (refreshing) {
        rewrite(module.getKey(), module.getValue());
      }
      List<String> added = new ArrayList<>(module.getValue());
      added.removeAll(listed(module.getKey()));
      assertThat(added)
          .withFailMessage(
              "New API has to be kept for good. If you mean to, run scripts/refresh api%n%s",
              String.join("\n", added))
          .isEmpty();
    }
  }

  @Test
  void changedSignatureBreaks() {
    assertThat(ApiListing.breaks(List.of("a.B: public int c()"), List.of("a.B: public long c()")))
        .containsExactly("- a.B: public int c()");
  }

  @Test
  void spiMayGrowByDefaultMethodsAndNewTypesAlone() {
    String demand = "dev.twinwire.spi.Host: public abstract void a()";
    List<String> after =
        List.of(
            SPI_TYPE,
            demand,
            "dev.twinwire.spi.Host: public void b()",
            "dev.twinwire.spi.New: public abstract void c()");

    assertThat(ApiListing.breaks(List.of(SPI_TYPE), after)).containsExactly("+ " + demand);
  }

  private static List<String> listed(Path file) {
    return Files.exists(file) ? Checkout.read(file).lines().toList() : List.of();
  }

  private static void rewrite(Path file, List<String> lines) throws IOException {
    if (lines.isEmpty()) {
      Files.delete(file);
    } else {
      Files.createDirectories(FOLDER);
      Files.writeString(file, String.join("\n", lines) + "\n");
    }
  }
}
