package dev.twinwire.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.InstanceOfAssertFactories.LIST;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PropertiesCommandTest {
  @Test
  void reportsAsConformanceDoes(@TempDir Path folder) throws IOException {
    Path xml = folder.resolve("a report.xml");
    Run run = Run.of("properties", "--tries", "2", "--seed", "7", "--json", "--junit", "" + xml);
    assertThat(run.status()).isZero();
    assertThat(run.err()).isEmpty();
    Map<String, Object> json = run.json();
    assertThat(json)
        .containsOnlyKeys(Run.of("conformance", "--json", "send-*").json().keySet())
        .containsEntry("seed", 7)
        .containsEntry("failed", 0);
    assertThat(json.get("cases"))
        .asInstanceOf(LIST)
        .extracting("name")
        .startsWith("allocator", "mr-cache", "request-map", "tagged-discard");
    assertThat(xml).content().contains("name=\"mr-cache\"", "2 tries");
  }

  @Test
  void drawsASeedAndPrintsItFirst() {
    String[] command = {"properties", "tagged-*", "--tries", "1", "--backend", "tcp"};
    String first = Run.of(command).out().lines().findFirst().orElseThrow();
    assertThat(first).matches("seed \\d+");
    assertThat(Run.of(command).out()).doesNotStartWith(first + "\n").contains("1 passed, 0 failed");
  }

  @ParameterizedTest
  @CsvSource({
    "--tries=0, --tries must be from 1",
    "--tries=1000001, --tries must be from 1",
    "alocator, no case is named 'alocator'",
    "--backend=rdma, there is no backend 'rdma'",
    "--profile=mlx, no profile"
  })
  void badUsageGetsOneLine(String argument, String complaint) {
    Run run = Run.of("properties", argument);
    assertThat(run.status()).isEqualTo(2);
    assertThat(run.out()).isEmpty();
    assertThat(run.err()).hasLineCount(1).contains(complaint);
  }
}
