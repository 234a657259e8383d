package dev.twinwire.scenarios.exec;

import static org.assertj.core.api.Assertions.assertThat;

import dev.twinwire.scenarios.script.Script;
import dev.twinwire.scenarios.script.ScriptParser;
import dev.twinwire.sim.timeline.Moment;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;

class TimelineTest {
  private static final Script SCRIPT =
      ScriptParser.parse(
          """
          twinwire-script 1
          send a b 40k as s
          receive b a 40k as r
          stall a 1ms
          expect r cancelled
          """);

  @Test
  void drawsEverySortOfEventAndMarksTheViolation() {
    String page = Executor.trace(SCRIPT, Target.simulator()).timeline("t", "sim", SCRIPT);
    assertThat(page)
        .contains("<h2>node a</h2>", "<h2>node b</h2>", "class=\"violation\"")
        .contains(
            "<i class=\"post\"",
            "<i class=\"dma\"",
            "<i class=\"completion\"",
            "<i class=\"fault\"")
        .contains("row buffers", "row regions", "receive b a 40k as r → done")
        .contains("<li value=\"5\" class=\"failed\">expect r cancelled")
        .doesNotContain("src=", "href=", "url(");
  }

  @Test
  void textStaysText() {
    String markup = "\"><img src=x>&amp;";
    Report report =
        new Report(
            new Failure(Check.EXCEPTION, "", markup, 0),
            0,
            0,
            Set.of(),
            List.of(),
            List.of(new Moment(0, "a", Moment.Sort.STEP, 0, markup)));
    assertThat(report.timeline(markup, markup, SCRIPT))
        .doesNotContain("<img")
        .contains("&quot;&gt;&lt;img src=x&gt;&amp;amp;");
  }
}
