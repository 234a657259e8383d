package dev.twinwire.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SmallHeapTest {
  @TempDir Path folder;

  @ParameterizedTest
  @ValueSource(
      strings = {
        "replay heap.tw",
        "replay heap.tw --backend tcp --json",
        "replay automatic.tw --backend tcp",
        "fuzz --sweep heap.tw --jobs 1",
        "scenarios",
        "perf bandwidth --memory heap --size 64m --backend tcp"
      })
  void isNoFailedCheck(String arguments) throws Exception {
    for (String memory : new String[] {"heap", "automatic"}) {
      Files.writeString(
          folder.resolve(memory + ".tw"), "twinwire-script 1\nsend a b 100m memory " + memory);
    }
    ProcessBuilder command = Run.process(arguments.split(" ")).directory(folder.toFile());
    command.command().add(1, "-Xmx16m");

    Run run = Run.of(command);

    assertThat(run.err()).contains("ran out of memory", "-Xmx").hasLineCount(1);
    assertThat(run.out()).doesNotContain("FAILED", "\"failed\"");
    assertThat(run.status()).isEqualTo(Exit.USAGE);
    assertThat(folder.resolve("fuzz-failures")).doesNotExist();
  }
}
