package dev.twinwire.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.FileTime;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Runs the real scripts in a small checkout, with a JDK and a Maven that only say what they got.
 */
class LauncherTest {
  @TempDir Path folder;
  private Path root;
  private Path link;
  private final Map<String, String> environment = new HashMap<>();

  @BeforeEach
  void makeCheckout() throws IOException {
    root = folder.resolve("a checkout");
    for (String script : List.of("twinwire", "scripts/find-jdk")) {
      Files.createDirectories(root.resolve(script).getParent());
      Files.copy(Path.of("..", script), root.resolve(script), StandardCopyOption.COPY_ATTRIBUTES);
    }
    for (String file : List.of("pom.xml", "cli/pom.xml", "cli/src/main/Source.java")) {
      write(root.resolve(file), "");
    }
    link = Files.createSymbolicLink(folder.resolve("link"), root.resolve("twinwire"));
    write(
        folder.resolve("bin/mvn"),
        "#!/bin/sh\necho from maven; mkdir -p cli/target; : >cli/target/twinwire-cli.jar");
    environment.put("PATH", folder.resolve("bin") + ":" + System.getenv("PATH"));
    environment.put("JAVA_HOME", jdk("new jdk", "25.0.1").toString());
  }

  @Test
  void passesArgumentsAndFlagsIntactAndKeepsBuildOutputOffStdout() throws Exception {
    environment.put("TWINWIRE_JAVA_OPTS", "-Xmx1g -Dx=*");
    Run run = run(link, "two words", "*");
    assertThat(run.status()).isEqualTo(7);
    assertThat(run.err()).contains("from maven");
    assertThat(run.out().lines())
        .startsWith("--enable-native-access=ALL-UNNAMED")
        .endsWith(
            "-Xmx1g",
            "-Dx=*",
            "-jar",
            root.toRealPath() + "/cli/target/twinwire-cli.jar",
            "two words",
            "*");
  }

  @Test
  void buildsAgainOnlyWhenASourceIsNewer() throws Exception {
    run(link);
    assertThat(run(link).err()).isEmpty();
    Files.setLastModifiedTime(root.resolve("cli/target/twinwire-cli.jar"), FileTime.fromMillis(0));
    assertThat(run(link).err()).contains("from maven");
  }

  @Test
  void runsWithoutAClassArchiveIfNoneCanBeMade() throws Exception {
    assertThat(run(link).out()).doesNotContain("SharedArchiveFile");
    write(root.resolve("cli/target/twinwire-cli.jsa"), "classes");
    assertThat(run(link).out()).contains("SharedArchiveFile");
  }

  @Test
  void runsNothingAfterAFailedBuild() throws Exception {
    write(folder.resolve("bin/mvn"), "#!/bin/sh\nexit 1");
    Run run = run(link);
    assertThat(run.status()).isEqualTo(3);
    assertThat(run.out()).isEmpty();
    assertThat(run.err()).contains("the build failed");
  }

  @Test
  void neverBuildsInTheGuest() throws Exception {
    environment.put("RXE_ADDR", "set");
    Run run = run(link);
    assertThat(run.status()).isEqualTo(3);
    assertThat(run.err()).contains("on the host first").doesNotContain("from maven");
  }

  @Test
  void passesOverAnOldJavaHome() throws Exception {
    Path newer = jdk("later", "26");
    environment.put("JAVA_HOME", jdk("old", "1.8.0_402").toString());
    environment.put("PATH", newer.resolve("bin") + ":" + System.getenv("PATH"));
    assertThat(run(root.resolve("scripts/find-jdk")).out().strip())
        .isEqualTo(newer.toRealPath().toString());
  }

  private Path jdk(String name, String version) throws IOException {
    Path home = folder.resolve(name);
    write(home.resolve("release"), "IMPLEMENTOR=\"x\"\nJAVA_VERSION=\"" + version + "\"");
    write(home.resolve("bin/java"), "#!/bin/sh\nprintf '%s\\n' \"$@\"; exit 7");
    write(home.resolve("bin/javac"), "");
    return home;
  }

  private static void write(Path file, String text) throws IOException {
    Files.createDirectories(file.getParent());
    Files.writeString(file, text);
    Files.setPosixFilePermissions(file, PosixFilePermissions.fromString("rwxr-xr-x"));
  }

  private Run run(Path script, String... args) throws Exception {
    ProcessBuilder builder = new ProcessBuilder(script.toString()).directory(folder.toFile());
    builder.command().addAll(List.of(args));
    builder.environment().clear();
    builder.environment().putAll(environment);
    Process process = builder.start();
    assertThat(process.waitFor(Duration.ofSeconds(30))).isTrue();
    return new Run(
        process.exitValue(),
        process.inputReader().readAllAsString(),
        process.errorReader().readAllAsString());
  }
}
