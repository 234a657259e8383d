package dev.twinwire.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import picocli.CommandLine;
import picocli.CommandLine.Model.CommandSpec;

class TwinwireTest {
  static Stream<CommandSpec> commands() {
    return below(Twinwire.commandLine());
  }

  private static Stream<CommandSpec> below(CommandLine parent) {
    return parent.getSubcommands().values().stream()
        .flatMap(each -> Stream.concat(Stream.of(each.getCommandSpec()), below(each)));
  }

  @ParameterizedTest
  @MethodSource("commands")
  void everyCommandHasHelpOfItsOwn(CommandSpec command) {
    Run run = Run.of((command.qualifiedName().replace("twinwire ", "") + " --help").split(" "));
    assertThat(run.status()).isZero();
    assertThat(run.out())
        .contains("Usage: " + command.qualifiedName(), "Exit status")
        .doesNotContain("RDMA messaging for the JVM", "${", "null");
    assertThat(command.args()).allSatisfy(each -> assertThat(each.description()).isNotEmpty());
  }

  @Test
  @EnabledOnOs(OS.LINUX)
  void aReportThatCannotBeWrittenIsAnError() throws Exception {
    Process process =
        Run.process("scenarios", "--list", "--json").redirectOutput(new File("/dev/full")).start();
    assertThat(process.getErrorStream()).hasContent("twinwire: cannot write to standard output");
    assertThat(process.waitFor()).isEqualTo(Exit.USAGE);
  }

  @Test
  void withoutACommandItListsThem() {
    Run run = Run.of();
    assertThat(run.status()).isEqualTo(2);
    assertThat(run.err()).contains("Commands:", "doctor");
  }

  @Test
  void printsItsVersion() {
    assertThat(Run.of("--version").out()).startsWith("twinwire ");
  }

  @ParameterizedTest
  @CsvSource({
    "docter, did you mean 'doctor'?",
    "memory frobnicate, there is no command 'frobnicate'",
    "doctor extra, is one argument too many",
    "'replay no\nsuch', no such file",
    "'replay ', the name is empty",
    "demo --address 127.0.0.1 --json, --address is for",
    "fuzz --address 127.0.0.1, --address is for",
    "perf rate --address 127.0.0.1, --address is for",
    "scenarios --address 127.0.0.1, --address is for",
    "memory serve --port -1, a port is 0 to 65535",
    "perf rate --backend tcp --connect 127.0.0.1:0, not 0",
    "doctor --bogus, Unknown option",
    "doctor --backend, Missing required parameter",
    "doctor --backend udp, there is no backend 'udp'",
    "doctor --address 1.2.3.4.5, is not an IP address"
  })
  void aMistakeGetsOneLine(String line, String expected) {
    Run run = Run.of(line.split(" ", -1));
    assertThat(run.status()).isEqualTo(2);
    assertThat(run.out()).isEmpty();
    assertThat(run.err()).hasLineCount(1).contains(expected);
  }
}
