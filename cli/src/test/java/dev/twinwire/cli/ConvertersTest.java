package dev.twinwire.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import picocli.CommandLine.TypeConversionException;

class ConvertersTest {
  @ParameterizedTest
  @CsvSource({
    "0,0",
    "4096,4096",
    "4k,4096",
    "4 MiB,4194304",
    "1.5K,1536",
    "3gb,3221225472",
    "1_000 B,1000"
  })
  void readsSizes(String text, long bytes) {
    assertThat(new Converters.Size().convert(text)).isEqualTo(bytes);
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "-1", "k", "4x", "0.5", "1e3", "9999999999 TiB"})
  void refusesWhatIsNoSize(String text) {
    assertThatThrownBy(() -> new Converters.Size().convert(text))
        .isInstanceOf(TypeConversionException.class)
        .hasMessageContaining("'" + text + "'");
  }

  @ParameterizedTest
  @CsvSource({"60s,PT60S", "60,PT60S", "250 ms,PT0.25S", "1.5h,PT90M", "5m,PT5M"})
  void readsTimes(String text, Duration time) {
    assertThat(new Converters.Time().convert(text)).isEqualTo(time);
  }

  @ParameterizedTest
  @CsvSource({"127.0.0.1:7471,127.0.0.1:7471", "[::1]:65535,[0:0:0:0:0:0:0:1]:65535"})
  void readsAndWritesHostAndPort(String text, String written) {
    assertThat(Converters.HostAndPort.format(new Converters.HostAndPort().convert(text)))
        .isEqualTo(written);
  }

  @ParameterizedTest
  @ValueSource(strings = {"127.0.0.1", ":80", "::1:80", "127.0.0.1:65536", "[::1]", "127.0.0.1:x"})
  void refusesWhatIsNoHostAndPort(String text) {
    assertThatThrownBy(() -> new Converters.HostAndPort().convert(text))
        .hasMessageContaining("is not HOST:PORT");
  }
}
