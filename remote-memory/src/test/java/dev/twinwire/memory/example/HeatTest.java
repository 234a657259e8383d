package dev.twinwire.memory.example;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.twinwire.Settings;
import dev.twinwire.Twinwire;
import dev.twinwire.memory.MemoryServer;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class HeatTest {
  private static final int FURTHER_STEPS = 500;

  @TempDir Path folder;

  @Test
  void aProcessThatIsKilledResumesToTheSameResult() throws Exception {
    try (Twinwire twinwire = Twinwire.open(Settings.builder().backend("tcp").build());
        MemoryServer server = MemoryServer.start(twinwire, 0, 1 << 20)) {
      Process first = launch(server, "start", Long.MAX_VALUE);
      try {
        await()
            .atMost(Duration.ofSeconds(60))
            .pollInterval(Duration.ofMillis(1))
            .until(() -> server.statistics().commits() > 100);
      } finally {
        first.destroyForcibly().waitFor();
      }
      await().until(() -> server.statistics().connections() == 0);
      long done = server.statistics().commits() - 1;

      Process second = launch(server, "resume", done + FURTHER_STEPS);
      try {
        assertThat(second.waitFor(60, TimeUnit.SECONDS)).isTrue();
      } finally {
        second.destroyForcibly();
      }
      assertThat(Files.readAllLines(folder.resolve("resume")))
          .containsExactly("from step " + done, "heat " + undisturbed(done + FURTHER_STEPS));
    }
  }

  private static double undisturbed(long steps) {
    double[] rod = new double[Heat.CELLS];
    rod[0] = 100;
    for (long i = 0; i < steps; i++) {
      Heat.diffuse(MemorySegment.ofArray(rod));
    }
    return Heat.total(MemorySegment.ofArray(rod));
  }

  private Process launch(MemoryServer server, String mode, long steps) throws IOException {
    return new ProcessBuilder(
            Path.of(System.getProperty("java.home"), "bin", "java").toString(),
            "--enable-native-access=ALL-UNNAMED",
            "-XX:-UsePerfData",
            "-cp",
            System.getProperty("java.class.path"),
            Heat.class.getName(),
            server.address().getHostString(),
            Integer.toString(server.address().getPort()),
            mode,
            Long.toString(steps))
        .redirectError(ProcessBuilder.Redirect.INHERIT)
        .redirectOutput(folder.resolve(mode).toFile())
        .start();
  }
}
