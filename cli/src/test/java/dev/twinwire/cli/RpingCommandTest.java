package dev.twinwire.cli;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RpingCommandTest {
  @ParameterizedTest
  @CsvSource({
    "rping, 2, either --listen or --connect",
    "rping --listen --connect 127.0.0.1:1, 2, either --listen or --connect",
    "rping --listen 70000, 2, a port is",
    "rping --listen --count 0, 2, --count",
    "rping --listen --size 64k, 2, --size",
    "rping --listen --backend sim, 2, simulated",
    "rping --listen 0 --backend tcp --timeout 10ms, 1, in vain for a client"
  })
  void aMistakeOrASilentPeerGetsAClearLine(String command, int status, String message) {
    Run run = Run.of(command.split(" "));
    assertThat(run.status()).isEqualTo(status);
    assertThat(run.err()).contains(message).doesNotContain("\tat ");
  }
}
