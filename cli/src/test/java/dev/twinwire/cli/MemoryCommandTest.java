package dev.twinwire.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.twinwire.Settings;
import dev.twinwire.Twinwire;
import dev.twinwire.memory.MemoryClient;
import dev.twinwire.memory.MemoryServer;
import dev.twinwire.memory.Space;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class MemoryCommandTest {
  private static final int CAPACITY = 32 << 20;

  private final Twinwire twinwire = Twinwire.open(Settings.builder().backend("tcp").build());
  private final MemoryServer server = MemoryServer.start(twinwire, 0, CAPACITY);

  @TempDir Path folder;

  @AfterEach
  void close() {
    server.close();
    twinwire.close();
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1, 131_073, CAPACITY - 4096})
  void aFileComesBackAsItWentIn(int size) throws IOException {
    Path file = file("in", size);
    assertThat(memory("put", "a", file.toString()).json())
        .containsEntry("bytes", size)
        .containsEntry("created", true);
    assertThat(memory("get", "a", folder.resolve("out").toString()).status()).isZero();
    assertThat(Files.mismatch(file, folder.resolve("out"))).isEqualTo(-1);

    assertThat(memory("rm", "a").status()).isZero();
    assertThat(memory("ls").json()).containsEntry("blocks", List.of());
  }

  @Test
  @EnabledOnOs(OS.LINUX)
  void aFileThatStatesNoSizeIsStoredWhole() throws IOException {
    Path file = Path.of("/proc/version");
    assertThat(memory("put", "a", file.toString()).json())
        .containsEntry("bytes", Files.readAllBytes(file).length);
  }

  @Test
  @EnabledOnOs(OS.LINUX)
  void endlessInputIsRefusedAtTheCapacityWithoutWaitingForTheSpace() {
    try (Space held = MemoryClient.of(twinwire, server.address()).create("default")) {
      assertFails(memory("put", "a", "/dev/zero"), Exit.FAILED, "longer than 32.0 MiB");
      assertThat(held.blocks()).isEmpty();
    }
    server.close();
    assertFails(memory("put", "a", "/dev/zero"), Exit.FAILED, "nobody listens");
  }

  @Test
  void tagsStayText() throws IOException {
    String file = file("in", 3).toString();
    List<String> tags = List.of("007", "7", "@" + file, "a\n\u001b[2J\"", "é%s/../x");
    tags.forEach(tag -> assertThat(memory("put", tag, file).status()).isZero());

    assertThat(memory("ls").json())
        .containsEntry("blocks", tags.stream().map(tag -> Map.of("tag", tag, "bytes", 3)).toList());
    assertThat(Run.of("memory", "ls", "--connect", address()).out())
        .hasLineCount(tags.size())
        .doesNotContain("\u001b");
    assertThat(memory("rm", "no\nsuch").err()).hasLineCount(1);
  }

  @Test
  void aRefusedCommandChangesNothing() throws IOException {
    String small = file("small", 3).toString();
    String large = file("large", CAPACITY).toString();
    assertFails(memory("put", "a", large), Exit.FAILED, "full");
    assertFails(memory("ls"), Exit.USAGE, "restarted");

    memory("put", "a", small);
    assertFails(memory("put", "a", small), Exit.USAGE, "--replace");
    assertFails(memory("put", "a", large, "--replace"), Exit.FAILED, "full");
    assertFails(memory("rm", "a", "b"), Exit.USAGE, "'b'");
    assertFails(memory("put", "", small), Exit.USAGE, "1 to 255");
    assertFails(memory("put", "b", folder.toString()), Exit.USAGE, "is a folder");
    assertFails(memory("put", "b", small + "x"), Exit.USAGE, "no such file");
    assertFails(memory("ls", "--backend", "sim"), Exit.USAGE, "tcp or verbs");
    assertThat(memory("ls").json())
        .containsEntry("blocks", List.of(Map.of("tag", "a", "bytes", 3)));
  }

  @Test
  void getReplacesAFileThroughItsLinkAndKeepsItsPermissions() throws IOException {
    Path target =
        Files.setPosixFilePermissions(
            file("target", 9), PosixFilePermissions.fromString("rw-------"));
    Path link = Files.createSymbolicLink(folder.resolve("link"), target);
    memory("put", "a", file("in", 3).toString());
    memory("put", "a", file("in", 5).toString(), "--replace");

    assertThat(memory("get", "a", link.toString(), "--progress").err()).contains("100%");
    assertThat(link).isSymbolicLink();
    assertThat(target).hasSameBinaryContentAs(folder.resolve("in"));
    assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(target)))
        .isEqualTo("rw-------");
  }

  @Test
  void aGetThatFailsHalfwayLeavesTheOldFileAndNoOther() throws IOException {
    memory("put", "a", file("in", 16 << 20).toString());
    Path out = Files.writeString(folder.resolve("out"), "old");
    PrintWriter stopsTheServerAtFirstProgress =
        new PrintWriter(Writer.nullWriter()) {
          @Override
          public void flush() {
            server.close();
          }
        };

    int status =
        dev.twinwire.cli.Twinwire.commandLine()
            .setErr(stopsTheServerAtFirstProgress)
            .execute("memory", "get", "a", out.toString(), "--progress", "--connect", address());

    assertThat(status).isEqualTo(Exit.FAILED);
    assertThat(out).hasContent("old");
    assertThat(folder.toFile().list()).containsExactlyInAnyOrder("in", "out");
  }

  @Test
  void aBadDestinationIsNamedAndCutsNobodyOff() throws IOException {
    Path plain = file("plain", 3);
    try (Space held = MemoryClient.of(twinwire, server.address()).create("default")) {
      assertFails(
          memory("get", "a", plain + "/out", "--take-over"), Exit.USAGE, "plain: is not a folder");
      assertFails(
          memory("get", "a", folder + "/no/out", "--take-over"), Exit.USAGE, "no: no such folder");
      assertFails(memory("ls", "--timeout", "0"), Exit.USAGE, "--timeout must be");
      held.reconnect();
    }
    assertThat(server.statistics().commits()).isZero();
  }

  @Test
  @EnabledOnOs(OS.LINUX)
  void aFullDeviceIsNamed() throws IOException {
    memory("put", "a", file("in", 3).toString());
    assertFails(memory("get", "a", "/dev/full"), Exit.USAGE, "/dev/full: ");
  }

  @Test
  void perfIsToldThatThisIsNotItsServer() {
    assertFails(
        Run.of("perf", "latency", "--backend", "tcp", "--connect", address()),
        Exit.FAILED,
        "serves remote memory");
  }

  @Test
  void aSpaceInUseIsWaitedForOrTakenOver() throws IOException {
    String file = file("in", 3).toString();
    try (Space held = MemoryClient.of(twinwire, server.address()).create("default")) {
      assertThat(memory("ls").status()).isZero();
      assertFails(memory("put", "a", file, "--timeout", "1s"), Exit.FAILED, "--take-over");
      assertThat(memory("put", "a", file, "--take-over").status()).isZero();
      assertThatThrownBy(held::reconnect).hasMessageContaining("taken over");
    }
  }

  @Test
  void aServerProcessListensOnLoopbackAndStopsInOrderOnASignal() throws Exception {
    Path log = folder.resolve("log");
    Process process =
        Run.process("memory", "serve", "--port", "0", "--capacity", "1m")
            .redirectErrorStream(true)
            .redirectOutput(log.toFile())
            .start();
    try {
      await().atMost(Duration.ofSeconds(60)).until(() -> Files.readString(log).endsWith("\n"));
      String address = Files.readString(log).strip().replaceAll(".* ", "");
      assertThat(address).startsWith("127.0.0.1:");
      assertThat(Run.of("memory", "put", "a", log.toString(), "--connect", address).out())
          .contains("stored 'a'");

      process.destroy();
      assertThat(process.waitFor(30, TimeUnit.SECONDS)).isTrue();
      assertThat(process.exitValue()).isZero();
      assertThat(Files.readAllLines(log)).hasSize(2).endsWith("stopped; what was stored is gone");
    } finally {
      process.destroyForcibly();
    }
  }

  private Run memory(String... args) {
    return Run.of(
        Stream.of(List.of("memory"), List.of(args), List.of("--json", "--connect", address()))
            .flatMap(List::stream)
            .toArray(String[]::new));
  }

  private String address() {
    return Converters.HostAndPort.format(server.address());
  }

  private Path file(String name, int size) throws IOException {
    byte[] bytes = new byte[size];
    new Random(size).nextBytes(bytes);
    return Files.write(folder.resolve(name), bytes);
  }

  private static void assertFails(Run run, int status, String mention) {
    assertThat(run.err()).contains(mention).doesNotContain("Exception");
    assertThat(run.status()).isEqualTo(status);
  }
}
