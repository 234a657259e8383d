package dev.twinwire.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ScriptCommandsTest {
  @TempDir Path folder;

  private String script(String lines) throws IOException {
    return Files.writeString(
            folder.resolve("s.tw"), "twinwire-script 1\n" + lines.replace(';', '\n'))
        .toString();
  }

  @Test
  void fuzzReportsItsTotals() throws IOException {
    Run run = Run.of("fuzz", "--runs", "6", "--shard", "2/2", "--json", "--out", folder.toString());
    assertThat(run.status()).isZero();
    assertThat(run.json())
        .containsEntry("runs", 3)
        .containsEntry("failures", 0)
        .containsKeys("steps", "seconds", "digest", "unreached");
  }

  @Test
  void fuzzRunsOnARealBackend() throws IOException {
    Run run =
        Run.of("fuzz", "--runs", "2", "--backend", "tcp", "--json", "--out", folder.toString());
    assertThat(run.json()).containsEntry("runs", 2).containsEntry("failures", 0);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "--shard 0/2",
        "--shard 3/2",
        "--shard x",
        "--runs 0",
        "--jobs 0",
        "--runs 1 --time 1s"
      })
  void fuzzRefusesBadOptions(String options) {
    Run run = Run.of(("fuzz " + options).split(" "));
    assertThat(run.status()).isEqualTo(Exit.USAGE);
    assertThat(run.err()).hasLineCount(1).contains(options.substring(0, options.indexOf(' ')));
  }

  @Test
  void replayGivesTheSameDigestForTheSameSeed() throws IOException {
    String file = script("send a b 1");
    Map<String, Object> first = Run.of("replay", file, "--json").json();
    assertThat(first)
        .containsEntry("status", "passed")
        .isEqualTo(Run.of("replay", file, "--json").json());
    assertThat(Run.of("replay", file, "--json", "--seed", "2").json().get("digest"))
        .isNotEqualTo(first.get("digest"));
  }

  @Test
  void replayOfAFailingScriptExitsWithOneAndWritesItsTimeline() throws IOException {
    Path page = folder.resolve("run.html");
    Run run =
        Run.of("replay", script("send a b 1 as s;expect s cancelled"), "--report", page.toString());
    assertThat(run.status()).isEqualTo(Exit.FAILED);
    assertThat(run.out()).contains("expectation in line 3");
    assertThat(page).content().contains("class=\"violation\"");
  }

  @Test
  void replaySaysWhatABackendCannotReproduce() throws IOException {
    Run run = Run.of("replay", script("send a b 1;kill b"), "--backend", "tcp");
    assertThat(run.status()).isZero();
    assertThat(run.out()).contains("line 3: tcp cannot reproduce 'kill b'");
  }

  @ParameterizedTest
  @ValueSource(strings = {"settle;sned a b 1", "kill a;send a b 1"})
  void aFaultyScriptExitsWithTwoAndNamesItsLine(String lines) throws IOException {
    Run run = Run.of("replay", script(lines));
    assertThat(run.status()).isEqualTo(Exit.USAGE);
    assertThat(run.err()).hasLineCount(1).contains("s.tw: line 3, column 1: ");
  }

  @Test
  void theReportNeverOverwritesTheScript() throws IOException {
    String file = script("settle");
    assertThat(Run.of("replay", file, "--report", file).status()).isEqualTo(Exit.USAGE);
    assertThat(Path.of(file)).content().endsWith("settle");
  }

  @Test
  void aDestinationThatCannotBeWrittenIsRefusedBeforeTheRun() throws IOException {
    String file = script("settle");
    for (Run run :
        List.of(
            Run.of("fuzz", "--runs", "1", "--out", file + "/found/here"),
            Run.of("replay", file, "--report", file + "/run.html"))) {
      assertThat(run.status()).isEqualTo(Exit.USAGE);
      assertThat(run.out()).isEmpty();
      assertThat(run.err()).hasLineCount(1).contains("s.tw: is not a folder");
    }
  }

  @Test
  void aFindingNeverReplacesAnotherScript() throws IOException {
    Path first = Findings.save(folder, "sweep-3", "one");
    assertThat(Findings.save(folder, "sweep-3", "two"))
        .hasFileName("sweep-3.2.tw")
        .hasContent("two");
    assertThat(Findings.save(folder, "sweep-3", "one")).isEqualTo(first).hasContent("one");
    assertThat(folder.toFile().list()).hasSize(2);
  }

  @Test
  void theReplayCommandQuotesItsPath() {
    assertThat(ScriptFiles.replayCommand(Path.of("it's $here/s.tw"), new BackendOptions("tcp")))
        .isEqualTo("./twinwire replay 'it'\\''s $here/s.tw' --backend tcp");
  }
}
