package dev.twinwire.properties.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import dev.twinwire.scenarios.exec.Executor;
import dev.twinwire.scenarios.exec.Target;
import dev.twinwire.scenarios.script.Script;
import dev.twinwire.scenarios.script.ScriptParser;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.EdgeCasesMode;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;

class PrintingProperties {
  @Property(tries = 100, seed = "2", edgeCases = EdgeCasesMode.NONE)
  void aPrintedScriptRunsAsTheOriginalDoes(@ForAll("scripts") Script script) {
    Script reread = ScriptParser.parse(script.toString());
    assertThat(Executor.run(reread, Target.simulator()).digest())
        .isEqualTo(Executor.run(script, Target.simulator()).digest());
  }

  @Provide
  Arbitrary<Script> scripts() {
    return Scripts.of(Target.simulator());
  }
}
