package dev.twinwire.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ConformanceCommandTest {
  @TempDir Path folder;

  @Test
  void runsTheNamedCasesAndWritesJUnitXml() {
    Path xml = folder.resolve("new/report.xml");
    Run run = Run.of("conformance", "send-delivers", "fence-*", "--junit", xml.toString());
    assertThat(run.status()).isZero();
    assertThat(run.out().lines()).endsWith("3 passed, 0 failed, 0 skipped");
    assertThat(xml).content().contains("tests=\"3\"", "name=\"send-delivers\"");
  }

  @Test
  void theSeedDecidesTheDigest() throws IOException {
    assertThat(digest("7")).isNotNull().isEqualTo(digest("7")).isNotEqualTo(digest("8"));
  }

  @Test
  void listsCasesWithoutOpeningADevice() {
    Run run = Run.of("conformance", "--backend", "verbs", "--list");
    assertThat(run.status()).isZero();
    assertThat(run.out()).contains("send-delivers", "A send fills the start of a receive");
  }

  @Test
  void anUnavailableDeviceExitsThreeWithNoStackTrace() {
    // On a host that has RDMA, loopback is still no device's address.
    Run run = Run.of("conformance", "--backend", "verbs", "--address", "127.0.0.1");
    assertThat(run.status()).isEqualTo(3);
    assertThat(run.out()).isEmpty();
    assertThat(run.err()).startsWith("twinwire conformance: ").doesNotContain("\tat ");
  }

  @ParameterizedTest
  @CsvSource({
    "conformance nonesuch, no case is named 'nonesuch'",
    "conformance --profile huge, strict",
    "conformance --backend tcp --profile rxe, --profile is for --backend sim",
    "conformance --address 127.0.0.1, --address is for",
    "conformance --seed x, is not a long",
    "conformance --junit ., directory"
  })
  void aMistakeGetsOneLine(String line, String expected) {
    Run run = Run.of(line.split(" ", -1));
    assertThat(run.status()).isEqualTo(2);
    assertThat(run.out()).isEmpty();
    assertThat(run.err()).hasLineCount(1).contains(expected);
  }

  private static Object digest(String seed) throws IOException {
    return Run.of("conformance", "send-*", "--seed", seed, "--json").json().get("digest");
  }
}
