package dev.twinwire.scenarios.threaded;

import static org.assertj.core.api.Assertions.assertThat;

import dev.twinwire.scenarios.exec.Check;
import dev.twinwire.scenarios.exec.Report;
import dev.twinwire.scenarios.exec.Target;
import dev.twinwire.scenarios.script.Dialect;
import dev.twinwire.scenarios.script.Header;
import dev.twinwire.scenarios.script.Script;
import dev.twinwire.scenarios.script.ScriptParser;
import dev.twinwire.scenarios.shared.SharedRun;
import dev.twinwire.scenarios.shared.SharedScripts;
import dev.twinwire.scenarios.store.StoreRun;
import dev.twinwire.scenarios.store.StoreScripts;
import dev.twinwire.sim.Profile;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class DialectsTest {
  private static final Target SIM = Target.simulator();

  @Test
  void generatedScriptsPassAndRunAlikeAfterBeingSaved() {
    for (long seed = 1; seed <= 12; seed++) {
      for (Script script :
          List.of(SharedScripts.generate(seed, SIM), StoreScripts.generate(seed, SIM))) {
        Report first = run(script, false);
        Report traced = run(ScriptParser.parse(script.toString()), true);
        assertThat(first.failure()).as("%s", script).isNull();
        assertThat(traced.digest()).as("%s", script).isEqualTo(first.digest());
        assertThat(traced.trace()).isNotEmpty();
      }
    }
  }

  @Test
  void generatorsUseTheTargetsDevice() {
    Target mana = Target.simulator(Profile.named("mana"));
    assertThat(List.of(SharedScripts.generate(1, mana), StoreScripts.generate(1, mana)))
        .allMatch(script -> script.header().device() == Header.Profile.MANA);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "shared;send a b 4k as s;receive b a 1k blocking as r;expect r truncated length 4k content s",
        "shared;receive a b 8 blocking as r;interrupt a;expect r cancelled effect none",
        "shared;receive a b 8 as r;deadline r 50ms or-value;expect r timed-out not-before 50ms within 51ms",
        "shared;call a b 8 blocking-handler handler fail code 7 as c;expect c remote-error code 7",
        "shared;set max-requests 1;repeat 1026;discard a b as d;end;expect d busy",
        "shared;unlisten b;connect a b reconnecting;flush a b as f;expect f unreachable not-before 10s",
        "remote-memory;serve a 4k;create b;put b 1 8k;commit b as c;expect c full",
        "remote-memory;nodes a b c;serve a 1m;create b;recover c;reconnect b as r;expect r fenced",
        "remote-memory;serve a 1m;create b;kill a;serve a 1m;reconnect b as r;expect r server-restarted"
      })
  void writtenExpectationsHold(String lines) {
    assertThat(run(script(lines), false).failure()).isNull();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          shared;receive a b 8 as r;await r                                | EXPECTATION
          shared;send a b 8 as s;expect s cancelled or closed              | EXPECTATION
          shared;receive a b 8 timeout 1s as r;await r within 1ms          | EXPECTATION
          shared;receive a b 8 blocking as r;cancel r                      | SCRIPT
          remote-memory;serve a 1m;recover b as r;expect r done            | EXPECTATION
          remote-memory;serve a 1m;commit b                                | SCRIPT
          """)
  void aScriptThatIsWrongFails(String lines, Check check) {
    assertThat(run(script(lines), false).failure().check()).isEqualTo(check);
  }

  private static Script script(String lines) {
    return ScriptParser.parse("twinwire-script 4\n" + lines.replace(';', '\n'));
  }

  private static Report run(Script script, boolean traced) {
    return script.header().dialect() == Dialect.SHARED
        ? SharedRun.run(script, SIM, traced)
        : StoreRun.run(script, SIM, traced);
  }
}
