package dev.twinwire.verbs;

import static org.assertj.core.api.Assertions.assertThat;

import dev.twinwire.spi.BackendProvider;
import dev.twinwire.spi.TransportException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ServiceLoader;
import org.junit.jupiter.api.Test;

@OnLinux
class VerbsProviderTest {
  @Test
  void isFoundOnTheClassPath() {
    assertThat(ServiceLoader.load(BackendProvider.class))
        .extracting(BackendProvider::name)
        .contains("verbs");
  }

  @Test
  void aJvmThatDeniesNativeAccessGetsTheFlagToAdd() throws Exception {
    String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
    Process child =
        new ProcessBuilder(
                java,
                "--illegal-native-access=deny",
                "-cp",
                System.getProperty("java.class.path"),
                Denied.class.getName())
            .redirectErrorStream(true)
            .start();
    String output = new String(child.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
    String remedy = "start the JVM with --enable-native-access=ALL-UNNAMED";
    assertThat(output.lines())
        .contains(remedy, "UNAVAILABLE: native access is not enabled; " + remedy);
    assertThat(child.waitFor()).isZero();
  }

  static final class Denied {
    private Denied() {}

    public static void main(String[] args) {
      new VerbsProvider().diagnose().forEach(finding -> System.out.println(finding.remedy()));
      try {
        new VerbsProvider().create();
      } catch (TransportException e) {
        System.out.println(e.reason() + ": " + e.getMessage());
      }
    }
  }
}
