package dev.twinwire.scenarios.script;

import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.twinwire.Settings;
import dev.twinwire.core.settings.Setting;
import dev.twinwire.core.settings.Words;
import java.io.IOException;
import java.lang.reflect.Method;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ScriptParserTest {
  /** Saved scripts outlive releases: never change one of these files. */
  private static final Path GOLDEN = Path.of("src/test/resources/scripts/format-1.tw");

  private static final Path GOLDEN_2 = Path.of("src/test/resources/scripts/format-2.tw");

  private static final Path GOLDEN_3 = Path.of("src/test/resources/scripts/format-3.tw");

  private static final Path GOLDEN_4 = Path.of("src/test/resources/scripts/format-4.tw");

  private static final Path GOLDEN_6 = Path.of("src/test/resources/scripts/format-6.tw");

  private static final Path GOLDEN_7 = Path.of("src/test/resources/scripts/format-7.tw");

  private static final Path SHARED = Path.of("src/test/resources/scripts/format-4-shared.tw");
  private static final Path REMOTE_MEMORY =
      Path.of("src/test/resources/scripts/format-4-remote-memory.tw");
  private static final String FIRST_LINE = "twinwire-script 1\n";

  @TempDir Path folder;

  @Test
  void printsEachGoldenFileAsItWasRead() throws IOException {
    for (Path golden :
        List.of(GOLDEN, GOLDEN_2, GOLDEN_3, GOLDEN_4, GOLDEN_6, GOLDEN_7, SHARED, REMOTE_MEMORY)) {
      assertThat(ScriptParser.read(golden)).hasToString(Files.readString(golden));
    }
  }

  @Test
  void goldenFilesHoldTheWholeVocabulary() throws IOException {
    List<Script> scripts =
        List.of(
            ScriptParser.read(GOLDEN),
            ScriptParser.read(GOLDEN_2),
            ScriptParser.read(GOLDEN_4),
            ScriptParser.read(GOLDEN_6),
            ScriptParser.read(GOLDEN_7),
            ScriptParser.read(SHARED),
            ScriptParser.read(REMOTE_MEMORY));
    assertThat(scripts).flatMap(Script::steps).map(Step::verb).contains(Verb.values());
    assertThat(scripts).flatMap(Script::steps).flatMap(Step::fields).contains(Field.values());
    assertThat(scripts)
        .flatMap(script -> script.header().settings())
        .map(Header.Assignment::setting)
        .contains(Setting.values());
    assertThat(scripts).flatMap(script -> script.header().modes()).contains(Header.Mode.values());
  }

  @Test
  void everySettingOfTheLibraryCanBeSet() {
    for (Method method : Settings.Builder.class.getMethods()) {
      if (method.getReturnType() == Settings.Builder.class
          && !List.of(
                  "backend",
                  "address",
                  "device",
                  "trafficClass",
                  "spinTime",
                  "load",
                  "loadEnvironment")
              .contains(method.getName())) {
        assertThat(Setting.values()).anyMatch(s -> Words.same(s.name(), method.getName()));
      }
    }
  }

  @Test
  void settingsApplyToTheNodesTheyName() throws IOException {
    Header header = ScriptParser.read(GOLDEN).header();
    assertThat(header.settingsOf("a").build().cacheRawMemory()).isFalse();
    assertThat(header.settingsOf("b").build().cacheRawMemory()).isTrue();
    assertThat(header.settingsOf("c").build().closeTimeout()).isEqualTo(Duration.ofMinutes(1));
  }

  @Test
  void readsWhatEditorsAndPeopleMakeOfAScript() throws IOException {
    String golden = Files.readString(GOLDEN);
    List<byte[]> variants =
        List.of(
            ("\uFEFF" + golden.replace("\n", "\r\n")).getBytes(UTF_8),
            golden.replace('\n', '\r').getBytes(UTF_16),
            golden.toUpperCase(Locale.ROOT).getBytes(UTF_8),
            ("# why\n\n" + golden.replace("\n", "  # note\n\n\t")).getBytes(UTF_8),
            golden.replace(" ", "\u00a0 ").strip().getBytes(UTF_8),
            golden
                .replace("tag ", "tag=")
                .replace("packet-bytes", "packetBytes =")
                .getBytes(UTF_8));
    for (byte[] variant : variants) {
      assertThat(ScriptParser.read(Files.write(folder.resolve("v.tw"), variant)))
          .hasToString(golden);
    }
  }

  @ParameterizedTest
  @CsvSource({
    "4096,4096",
    "4k,4096",
    "4 K,4096",
    "4 MiB,4194304",
    "1.5kb,1536",
    "44_444 b,44444",
    "0x1B,27"
  })
  void readsSizes(String text, long bytes) {
    Step step = ScriptParser.parse(FIRST_LINE + "send a b " + text + " tag 3").steps().getFirst();
    assertThat(step.amount(Field.SIZE)).isEqualTo(bytes);
    assertThat(step.amount(Field.TAG)).isEqualTo(3);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          sned a b 1 | line 2, column 1: 'sned' is not a step; did you mean 'send'?
          send a c 1 | line 2, column 8: there is no node 'c'; the nodes are a, b
          send a a 1 | line 2, column 1: this needs two different nodes
          send a b | line 2, column 9: SIZE is missing; write send NODE PEER SIZE
          send a b 4,096 | line 2, column 10: '4,096' is not a size
          send a b 4.000 | line 2, column 10: '4.000' is not a size
          send a b 1 GiB | line 2, column 1: size must be 0 to 128MiB, unless the memory is sparse
          send a b 1 tag | line 2, column 15: the line ends where it needs a whole number
          send a b 1 tag 0x1ffffffffffffffff | line 2, column 16: '0x1ffffffffffffffff' is not
          send a b 1 tag 1 tag 2 | line 2, column 18: 'tag' is given twice
          send a b 1 at 8 | line 2, column 1: write either 'memory KIND' or 'in NAME
          send a b 1 memory hep | line 2, column 19: 'hep' is not a kind of memory; did you mean 'heap'?
          run 5 | line 2, column 5: '5' is not a time
          cancel s1 | line 2, column 8: no earlier step has 'as s1'
          send a b 1 as s;revoke s | line 3, column 8: 's' is not an exposure: it names the send in line 2
          flush a b as f;flush a b as F | line 3, column 14: 'f' was already defined in line 2
          settle;seed 4 | line 3, column 1: this line belongs before the first step
          settle now | line 2, column 8: 'now' is one word too many
          set packet-bytes 100 | line 2, column 18: packetBytes must be 256 to 1048576, not 100
          set packet-bytes 4g | line 2, column 18: 4294967296 is too large
          nodes a a | line 2, column 9: the name 'a' is taken
          send a b 0x1 b | line 2, column 10: '0x1' is not a size
          send a b 0xffffffffffffffff | line 2, column 10: '0xffffffffffffffff' is not a size
          set peer-timeout 11min | line 2, column 18: a time is at most 600s
          receive a any 1 link 2 | line 2, column 1: 'link' picks one of the connections
          send a b 1 as s;receive b a 1 as r;expect s done content r | line 4, column 1: 'content' compares
          send a b 1 as s;receive b a 1 as r;expect r closed content s | line 4, column 1: 'content' needs
          receive b a 1 as r;expect r pending length 0 | line 3, column 1: 'pending' has no result
          call a b 1 lent | line 2, column 1: format 1 cannot say this; begin with 'twinwire-script 2'
          call a b 1 parts 2 | line 2, column 1: format 1 cannot say this
          call a b 1 handler until-cancelled | line 2, column 1: format 1 cannot say this
          hold-memory a 1ms | line 2, column 1: format 1 cannot say this
          seed 3;set shared-unexpected-messages 1 | line 3, column 1: format 1 cannot say this
          profile mlx5 | line 2, column 1: format 1 cannot say this; begin with 'twinwire-script 3'
          expect-counter a regions | line 2, column 25: say what is expected
          """)
  void namesLineColumnAndCause(String lines, String message) {
    assertThatThrownBy(() -> ScriptParser.parse(FIRST_LINE + lines.replace(';', '\n')))
        .isInstanceOf(ScriptException.class)
        .hasMessageStartingWith(message);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          repeat 2;settle | line 2, column 1: this 'repeat' has no 'end'
          settle;end | line 3, column 1: this 'end' has no 'repeat'
          repeat 2;end | line 3, column 1: this 'repeat' has no steps
          send a b 1 vary tag | line 2, column 1: 'vary' is for steps in a 'repeat'
          repeat 2;flush a b vary tag;end | line 3, column 1: this step has no tag to vary
          repeat 2;send a b 1 by 2;end | line 3, column 1: 'by' needs 'vary'
          repeat 3;send a b 1 vary size by -1;end | line 3, column 1: 'vary' takes the size out of range
          repeat 2;send a b 1 vary size by 200_000_000;end | line 3, column 1: size must be 0 to 128MiB
          repeat 9;send a b 128m;end | line 3, column 1: the sizes add up
          repeat 1000000;repeat 1000000;heal;end;end | line 4, column 1: with its repeats a script has
          repeat 17;send a b 1 memory sparse;end | line 3, column 1: a script has at most 16 steps with
          call a b 1 memory sparse | line 2, column 1: sparse memory is for send
          send a b 9g memory sparse | line 2, column 10: size must be 0 to 8GiB
          close a b again | line 2, column 1: 'again' is for send
          flush a b as f;expect f done or dun | line 3, column 18: 'dun' is not a kind of outcome
          flush a b as f;expect f done or pending within 1s | line 3, column 1: a request that may be
          allocate a 8 as m;expect-memory m | line 3, column 1: say what is expected
          age 65 | line 2, column 5: an age is a number of bits
          """)
  void namesWhatIsWrongWithRepeatsAndBounds(String lines, String message) {
    assertThatThrownBy(() -> ScriptParser.parse("twinwire-script 4\n" + lines.replace(';', '\n')))
        .isInstanceOf(ScriptException.class)
        .hasMessageStartingWith(message);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          commit a                          | line 2, column 1: 'commit' is not a step in a script for bare
          send a b 1 blocking               | line 2, column 12: 'blocking' is not an option of send in a
          flush a b as f;expect f fenced    | line 3, column 1: 'fenced' is no outcome in a script for bare
          shared;remote-memory              | line 3, column 1: this script is 'shared' already
          shared;progress a                 | line 3, column 1: 'progress' is not a step in a 'shared' script
          shared;send a b 1 again           | line 3, column 12: 'again' is not an option of send in a 'shared'
          shared;send a b 1 memory raw      | line 3, column 1: a 'shared' script has no raw memory
          shared;send a b 1 tag -1          | line 3, column 1: in a 'shared' script a tag is 0 to
          shared;send a b 1 blocking throws | line 3, column 1: write either 'blocking' or 'throws'
          shared;abort a b timeout 1s       | line 3, column 1: a shared worker takes no time-out
          shared;call a b 1 no-answer       | line 3, column 1: 'no-answer' needs 'blocking-handler'
          set max-open-calls 1;shared       | line 3, column 1: a 'shared' script cannot have 'max-open-calls'
          tcp-trial;settle                  | line 3, column 1: 'settle' is not a step in a 'tcp-trial' script
          tcp-trial;age 8                   | line 3, column 1: a 'tcp-trial' script has only a seed
          remote-memory;age 8               | line 3, column 1: a 'remote-memory' script cannot have 'age'
          remote-memory;send a b 1          | line 3, column 1: 'send' is not a step in a 'remote-memory'
          remote-memory;commit b as c;expect c closed | line 4, column 1: 'closed' is no outcome
          """)
  void refusesWhatADialectCannotCarryOut(String lines, String message) {
    assertThatThrownBy(() -> ScriptParser.parse("twinwire-script 4\n" + lines.replace(';', '\n')))
        .isInstanceOf(ScriptException.class)
        .hasMessageStartingWith(message);
  }

  @Test
  void variedStepsCountOnThroughNestedRepeats() {
    String text =
        "twinwire-script 4\nrepeat 2\nrepeat 2\nsend a b 1 tag 9 vary tag by -2\nend\nend";
    assertThat(Repeats.unroll(ScriptParser.parse(text).steps()))
        .allMatch(turn -> turn.index() == 2 && turn.step().line() == 4)
        .map(turn -> turn.step().amount(Field.TAG))
        .containsExactly(9L, 7L, 5L, 3L);
  }

  @Test
  void aReplyHasOneSourceOfMemory() {
    String text = "twinwire-script 2\nallocate a 1 as m\ncall a b 1 into-block m into-memory heap";
    assertThatThrownBy(() -> ScriptParser.parse(text)).hasMessageContaining("write either");
  }

  @Test
  void refusesOtherFormats() {
    assertThatThrownBy(() -> ScriptParser.parse("")).hasMessageContaining("empty");
    assertThatThrownBy(() -> ScriptParser.parse("settle")).hasMessageContaining("begins with");
    assertThatThrownBy(() -> ScriptParser.parse("\uFEFFtwinwire-script 8"))
        .hasMessage("line 1, column 17: this is format 8, and this release reads 1 to 7");
  }

  @Test
  void refusesScriptsPastTheLimits() throws IOException {
    Path large =
        Files.writeString(folder.resolve("large.tw"), "#".repeat(Script.MAX_FILE_BYTES + 1));
    assertThatThrownBy(() -> ScriptParser.read(large)).hasMessageContaining("limit of 1MiB");
    assertThatThrownBy(() -> ScriptParser.parse(FIRST_LINE + "heal\n".repeat(Script.MAX_STEPS + 1)))
        .hasMessage("line 10002, column 1: a script has at most 10000 steps");
    assertThatThrownBy(() -> ScriptParser.parse(FIRST_LINE + "send a b 128m\n".repeat(9)))
        .hasMessageContaining("line 10, column 1: the sizes add up");
  }
}
