package dev.twinwire.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.jr.ob.JSON;
import java.io.BufferedReader;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

@Timeout(120)
class ScenariosCommandTest {
  private final List<Process> children = new ArrayList<>();

  @AfterEach
  void killChildren() {
    children.forEach(Process::destroyForcibly);
  }

  @ParameterizedTest
  @ValueSource(strings = {"sim", "tcp"})
  void theDemoEndsWithACleanAudit(String backend) {
    Run run = Run.of("demo", "--backend", backend);

    assertThat(run.status()).as(run.err()).isEqualTo(Exit.OK);
    assertThat(run.out()).contains("over " + backend, "hello, twin", "copied 0 bytes", "discarded");
    assertThat(run.out().lines().toList().getLast()).startsWith("audit  clean");
  }

  @Test
  void aSeedGivesTheSameDigestInEveryJvmAndAnotherSeedAnother() throws IOException {
    String[] seven = {
      "scenarios",
      "--json",
      "unmap-*",
      "peer-killed",
      "blocking-calls",
      "cancel-race",
      "--iterations",
      "20",
      "--seed",
      "7"
    };
    String[] eight = seven.clone();
    eight[eight.length - 1] = "8";
    Process first = start(seven);
    Process second = start(seven);

    Map<String, Object> report = JSON.std.mapFrom(first.getInputStream());
    assertThat(report).containsEntry("passed", 5).containsKey("digest");
    assertThat(JSON.std.mapFrom(second.getInputStream()))
        .containsEntry("digest", report.get("digest"));
    assertThat(Run.of(eight).json())
        .containsEntry("passed", 5)
        .doesNotContainEntry("digest", report.get("digest"));
  }

  @Test
  void twoProcessesValidateTheLinkBetweenThem() throws Exception {
    Process listener = start("scenarios", "--backend", "tcp", "--listen", "0");
    BufferedReader said = listener.inputReader();
    String address = said.readLine().replace("listening on ", "");
    assertThat(address).startsWith("127.0.0.1:");

    Run second = Run.of("scenarios", "--backend", "tcp", "--listen", address.replaceAll(".*:", ""));
    assertThat(second.status()).isEqualTo(Exit.USAGE);
    assertThat(second.err()).hasLineCount(1).contains("cannot listen");

    Run stranger = Run.of("perf", "latency", "--backend", "tcp", "--connect", address);
    assertThat(stranger.status()).isEqualTo(Exit.FAILED);
    assertThat(stranger.err()).hasLineCount(1).contains("scenarios --connect");

    Run run = Run.of("scenarios", "--backend", "tcp", "--connect", address, "--json");

    assertThat(run.json())
        .containsEntry("failed", 0)
        .containsEntry("skipped", 0)
        .containsEntry("passed", 6)
        .containsEntry("counters", Map.of());
    assertThat(said.lines().toList()).contains("passed   link-responder");
    assertThat(listener.waitFor()).isEqualTo(Exit.OK);

    Run late = Run.of("scenarios", "--backend", "tcp", "--connect", address, "link-calls");
    assertThat(late.status()).isEqualTo(Exit.FAILED);
    assertThat(late.out()).isEmpty();
    assertThat(late.err())
        .hasLineCount(1)
        .contains("nobody listens", "--backend tcp --listen " + address.replaceAll(".*:", ""));
  }

  @Test
  void theReportsHoldCountsAndReasonsForSkipping(@TempDir Path folder) throws IOException {
    Path report = folder.resolve("report.xml");

    Run run =
        Run.of(
            "scenarios",
            "write-order",
            "zero-allocation",
            "--iterations",
            "2",
            "--junit",
            report.toString());

    assertThat(run.status()).isEqualTo(Exit.OK);
    assertThat(run.out())
        .contains("write-order: 2 rounds", "zero-allocation: needs a real backend");
    assertThat(Files.readString(report)).contains("tests=\"2\"", "failures=\"0\"", "skipped=\"1\"");
  }

  @Test
  void theListNamesTheFailuresThatTheLibraryRulesOut() {
    assertThat(Run.of("scenarios", "--list").out())
        .contains("big-buffer-reuse", "unmap-under-lock", "request-id-leak", "peek-claim-discard");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "no-such-scenario | --list shows the names",
        "--profile huge | choose one of",
        "--profile rxe --backend tcp | sim alone",
        "--iterations 0 | at least 1",
        "--listen | no link to another host",
        "--backend tcp --listen 70000 | 0 to 65535",
        "--backend tcp --listen 0 --connect 127.0.0.1:1 | on the other",
        "--backend tcp flood --listen 0 | chooses the scenarios",
      })
  void badUsageIsExplainedInOneLine(String arguments, String explanation) {
    Run run = Run.of(("scenarios " + arguments).split(" "));

    assertThat(run.status()).isEqualTo(Exit.USAGE);
    assertThat(run.err()).contains(explanation).hasLineCount(1);
  }

  private Process start(String... arguments) throws IOException {
    children.add(Run.process(arguments).redirectError(ProcessBuilder.Redirect.INHERIT).start());
    return children.getLast();
  }

  @Test
  void aListenerThatNeverShakesHandsIsReportedOnce() throws IOException {
    try (ServerSocket silent = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      Run run =
          Run.of(
              "scenarios", "--backend", "tcp", "--connect", "127.0.0.1:" + silent.getLocalPort());

      assertThat(run.status()).isEqualTo(Exit.FAILED);
      assertThat(run.err()).contains("no handshake").hasLineCount(1);
      assertThat(run.out()).isEmpty();
    }
  }
}
