package dev.twinwire;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.twinwire.core.settings.Loader;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.StringReader;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.net.InetAddress;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

class SettingsLoadTest {
  @Test
  void theManualsExample() throws IOException {
    Properties properties = new Properties();
    properties.load(
        new StringReader(
            "twinwire.peer-timeout = 1.5s  \r\nserver.port=80\r\ntwinwire.eager-bytes: 64 KiB"));
    // doc:begin load-settings
    Settings settings =
        Settings.builder()
            .backend("best")
            .load(properties, "twinwire.") // twinwire.peer-timeout = 1.5s
            .loadEnvironment() // TWINWIRE_DEVICE=10.0.0.0/24
            .build();
    // doc:end
    assertThat(settings)
        .extracting(Settings::backend, Settings::peerTimeout, Settings::eagerBytes)
        .containsExactly("best", Duration.ofMillis(1500), 65_536);
  }

  static Stream<Method> setters() {
    return Stream.of(Settings.Builder.class.getDeclaredMethods())
        .filter(each -> Modifier.isPublic(each.getModifiers()) && each.getParameterCount() == 1);
  }

  @ParameterizedTest
  @MethodSource("setters")
  void everySettingCanBeLoadedUnderItsOwnName(Method setter) throws Exception {
    Method getter = Settings.class.getMethod(setter.getName());
    Class<?> type = setter.getParameterTypes()[0];
    Object expected;
    if (type == boolean.class) {
      expected = !(boolean) getter.invoke(Settings.defaults());
    } else if (type == Duration.class) {
      expected = Duration.ofMillis(77);
    } else if (type == InetAddress.class) {
      expected = InetAddress.ofLiteral("10.1.2.3");
    } else {
      expected =
          type == String.class
              ? "tcp"
              : type == long.class ? 77_000 : setter.getName().endsWith("Bytes") ? 777 : 77;
    }
    String text = expected instanceof Duration ? "77ms" : expected.toString().replace("/", "");
    Settings loaded = Settings.builder().load(Map.of(setter.getName(), text), "").build();
    assertThat(getter.invoke(loaded)).hasToString(expected.toString());
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          peer-timout    | 1s           | no setting 'tw.peer-timout'; the nearest is 'tw.peer-timeout'
          keepalive      | 1s           | the nearest is 'tw.keepalive-interval'
          peer-timeout   | 5            | tw.peer-timeout cannot be '5': expected a time such as 50us, 20 ms or 1.5s; did you mean '5 s'?
          peer-timeout   | 5 millis     | did you mean '5 ms'?
          peer-timeout   | 5 seconds    | did you mean '5 s'?
          peer-timeout   | 5s # slow    | cannot be '5s # slow': expected a time
          peer-timeout   | 0            | must be above 0
          eager-bytes    | 64 kbytes    | did you mean '64 KiB'?
          eager-bytes    | 2 MiB        | must be 0 to 1048576
          eager-bytes    | 5 GiB        | too large
          max-endpoints  | 2,048        | expected a whole number
          coalescing     | flase        | did you mean 'false'?
          traffic-class  | 256          | must be 0 to 255
          address        | 10.0.0.0/24  | 'device' takes an interface or a subnet
          address        | 10.0.0.7:80  | with no port
          device         | 10.0.0.0/33  | a subnet such as
          device         | eth0,        | a device is a name
          backend        | bets         | the nearest is 'best'
          backend        | ``           | give it a value, or leave it out
          """)
  void aMistakeNamesItselfAndSetsNothing(String key, String value, String message) {
    Settings.Builder builder = Settings.builder();
    assertThatThrownBy(() -> builder.load(Map.of("tw.cache-entries", 5, "tw." + key, value), "tw."))
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessageContainingAll(key, message);
    assertThat(builder.build().cacheEntries()).isEqualTo(Settings.defaults().cacheEntries());
  }

  @Test
  void twoSpellingsOfOneSettingAreRefused() {
    assertThatThrownBy(
            () -> Settings.builder().load(Map.of("peerTimeout", "1s", "peer-timeout", "2s"), ""))
        .hasMessageContaining("the same setting");
  }

  @Test
  void aByteOrderMarkDoesNotHideTheFirstSetting() throws IOException {
    String file = "\uFEFFtwinwire.backend=tcp";
    Properties bytes = new Properties();
    bytes.load(new ByteArrayInputStream(file.getBytes(UTF_8)));
    Properties text = new Properties();
    text.load(new StringReader(file));
    for (Properties properties : List.of(bytes, text)) {
      assertThatThrownBy(() -> Settings.builder().load(properties, "twinwire."))
          .hasMessageContaining("'twinwire.backend' begins with a byte-order mark");
    }
  }

  @Test
  void propertiesCountWithTheirDefaults() {
    Properties defaults = new Properties();
    defaults.setProperty("max-endpoints", "5");
    defaults.setProperty("max-open-calls", "5");
    Properties properties = new Properties(defaults);
    properties.setProperty("max-open-calls", "0x10");
    assertThat(Settings.builder().load(properties, "").build())
        .extracting(Settings::maxEndpoints, Settings::maxOpenCalls)
        .containsExactly(5, 16);
  }

  @Test
  void aVariableIsSuggestedAsAVariable() {
    assertThatThrownBy(
            () -> Loader.loadEnvironment(Map.of("TWINWIRE_TRAFIC_CLASS", "1"), Settings.builder()))
        .hasMessageContaining("the nearest is 'TWINWIRE_TRAFFIC_CLASS'");
  }

  @Test
  void theEnvironmentIsReadOnlyWhenAsked() throws Exception {
    ProcessBuilder child =
        new ProcessBuilder(
            Path.of(System.getProperty("java.home"), "bin", "java").toString(),
            "-cp",
            System.getProperty("java.class.path"),
            Child.class.getName());
    child
        .environment()
        .putAll(Map.of("TWINWIRE_BACKEND", "TCP, sim", "TWINWIRE_JAVA_OPTS", "-Xmx1g"));
    assertThat(new String(child.start().getInputStream().readAllBytes(), UTF_8))
        .isEqualTo("auto tcp,sim");
  }

  static final class Child {
    private Child() {}

    static void main() {
      System.out.print(
          Settings.defaults().backend()
              + " "
              + Settings.builder().loadEnvironment().build().backend());
    }
  }
}
