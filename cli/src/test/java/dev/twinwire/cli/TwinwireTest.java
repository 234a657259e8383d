package dev.twinwire.cli;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TwinwireTest {
  @Test
  void everyCommandHasHelpOfItsOwn() {
    assertThat(Twinwire.commandLine().getSubcommands()).isNotEmpty();
    for (String command : Twinwire.commandLine().getSubcommands().keySet()) {
      Run run = Run.of(command, "--help");
      assertThat(run.status()).isZero();
      assertThat(run.out())
          .contains("Usage: twinwire " + command, "Exit status")
          .doesNotContain("RDMA messaging for the JVM");
    }
  }

  @Test
  void withoutACommandItListsThem() {
    Run run = Run.of();
    assertThat(run.status()).isEqualTo(2);
    assertThat(run.err()).contains("Commands:", "doctor");
  }

  @Test
  void printsItsVersion() {
    assertThat(Run.of("--version").out()).startsWith("twinwire ");
  }

  @ParameterizedTest
  @CsvSource({
    "docter, did you mean 'doctor'?",
    "doctor --bogus, Unknown option",
    "doctor --backend, Missing required parameter",
    "doctor --backend udp, there is no backend 'udp'",
    "doctor --address 1.2.3.4.5, is not an IP address"
  })
  void aMistakeGetsOneLine(String line, String expected) {
    Run run = Run.of(line.split(" ", -1));
    assertThat(run.status()).isEqualTo(2);
    assertThat(run.out()).isEmpty();
    assertThat(run.err()).hasLineCount(1).contains(expected);
  }
}
