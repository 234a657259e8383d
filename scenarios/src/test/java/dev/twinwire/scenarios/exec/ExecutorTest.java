package dev.twinwire.scenarios.exec;

import static org.assertj.core.api.Assertions.assertThat;

import dev.twinwire.scenarios.script.Script;
import dev.twinwire.scenarios.script.ScriptParser;
import dev.twinwire.scenarios.script.Step;
import dev.twinwire.spi.Backend;
import dev.twinwire.spi.BackendProvider;
import java.lang.foreign.ValueLayout;
import java.util.ServiceLoader;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ExecutorTest {
  private static final String EXCHANGE = "send a b 64k tag 7 as s;receive b a 64k tag 7 as r;";

  static Script script(String lines) {
    return ScriptParser.parse("twinwire-script 4\n" + lines.replace(';', '\n'));
  }

  static Backend tcp() {
    return ServiceLoader.load(BackendProvider.class).stream()
        .map(ServiceLoader.Provider::get)
        .filter(provider -> provider.name().equals("tcp"))
        .findFirst()
        .orElseThrow()
        .create();
  }

  private static Report run(String lines) {
    return Executor.run(script(lines), Target.simulator());
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          expect r truncated | is done, not truncated
          expect r pending;expect r done length 1 | is 65536, not 1
          expect r done tag 8 | is 7, not 8
          expect r done effect none | is complete, not none
          send a b 64k as other;expect r done content other | does not hold the bytes
          call a b 1 handler fail code 7 as c;expect c remote-error code 8 | is 7, not 8
          expect-counter b liveRequests max 0 | liveRequests is 1
          receive a b 1 as never;await never | does not end
          expect r cancelled or closed | is done, not cancelled or closed
          expect r done or closed length 1 | is 65536, not 1
          expect r done within 1us | does not end within 1us
          settle;await r within 1us | took
          await r not-before 1s | took
          await r;expect-memory r all 0 | byte 0 of the 65536 bytes of pool memory of r is
          allocate a 8 as m;fill m 1;fill m 2 at 7;expect-memory m all 1 | byte 7 of the 8 bytes
          send a b 8 as other;await r;expect-memory r content other | byte 0 of
          """)
  void anExpectationThatDoesNotHoldFails(String lines, String message) {
    Failure failure = run(EXCHANGE + lines).failure();
    assertThat(failure.check()).isEqualTo(Check.EXPECTATION);
    assertThat(failure.message()).contains(message);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "expect r closed or done length 1",
        "expect r done or pending",
        "expect r done within 1ms;expect-memory r content s",
        "receive a b 1 timeout 2s as t;expect t timed-out not-before 2s within 2001ms",
        "call a b 1 slow-handler 3ms as c;expect c done not-before 3ms",
        "send a b 1 slow 3ms as c;receive b a 1 slow 2ms;flush a b when c as f;await f",
        "allocate a 8 as m;fill m 7;send a b 8 in m;receive b a 9 as got;await got;"
            + "expect-memory got length 8 all 7;expect-memory m all 7",
        "allocate b 8 as m;fill m 7;expose b 8 in m as x;write a b x 4 offset 4 as w;await w;"
            + "expect-memory m length 4 all 7;expect-memory m at 4 content w",
        "repeat 3;send a b 1 tag 1 vary tag;end;receive b a 1 tag 3 as third;expect third done;"
            + "expect-counter a messagesSent is 4",
        "call a b 1 slow-handler 1ms again;run 20ms;expect-counter b messagesReceived min 15",
        "send a b 3m memory sparse as big;receive b a 2m as cut;expect cut truncated content big"
      })
  void anExpectationThatHoldsPasses(String lines) {
    assertThat(run(EXCHANGE + lines).failure()).isNull();
  }

  @Test
  void aFailureInsideARepeatIsReportedInItsLine() {
    String lines = "repeat 3;send a b 1;expect-counter a messagesSent max 1;settle;end";
    assertThat(run(lines).failure().describe(script(lines))).contains("line 4", "is 2");
  }

  @Test
  void sparseMemoryKeepsTheBytesAroundEachBoundaryApart() {
    long boundary = 1L << 31;
    Pages pages = SparsePages.map(2 * boundary + 1);
    try {
      long[] places = {0, boundary - 1, boundary, 2 * boundary - 1, 2 * boundary};
      for (int i = 0; i < places.length; i++) {
        pages.memory().set(ValueLayout.JAVA_BYTE, places[i], (byte) (i + 1));
      }
      for (int i = 0; i < places.length; i++) {
        assertThat(
                pages.backing().get(ValueLayout.JAVA_BYTE, SparsePages.covered(places[i] + 1) - 1))
            .isEqualTo((byte) (i + 1));
      }
      assertThat(pages.backing().byteSize()).isLessThan(16 << 20);
    } finally {
      assertThat(pages.release().getAsBoolean()).isTrue();
    }
  }

  @Test
  void aStepThatDoesNotApplyIsAnErrorUnlessTheScriptIsLenient() {
    String lines = "kill a;send a b 1;settle";
    Failure failure = run(lines).failure();
    assertThat(failure.check()).isEqualTo(Check.SCRIPT);
    assertThat(failure.describe(script(lines))).contains("line 3", "killed");

    Report lenient = run("lenient;" + lines);
    assertThat(lenient.failure()).isNull();
    assertThat(lenient.steps()).isEqualTo(2);
  }

  @Test
  void aStepRunsInsideTheCallbackThatItNames() {
    Report report =
        run(
            EXCHANGE
                + "send b a 8 when r as echo;receive a b 8 as back;expect back done content echo");
    assertThat(report.failure()).isNull();
    assertThat(report.reached()).contains(Situation.STEP_INSIDE_CALLBACK.name());
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          lenient;expect gone done | line 3 | has not been carried out
          lenient;kill a;send a b 1 as s;await s | line 5 | has not been carried out
          lenient;expect-counter a typo is 5 | line 3 | the counters are
          receive b a 1 as r;send b a 1 when r;heal | line 3 | the script ends before
          receive b a 1 as r;kill a;send a b 1 when r;cancel r;settle | line 4 | killed
          set max-endpoints 1;nodes a b c;send a b 1;send a c 1 | line 5 | Settings.maxEndpoints
          """)
  void aFaultOfTheScriptIsReportedInItsOwnLine(String lines, String place, String cause) {
    Failure failure = run(lines).failure();
    assertThat(failure.check()).isEqualTo(Check.SCRIPT);
    assertThat(failure.describe(script(lines))).contains(place, cause);
  }

  @Test
  void anExpectationWaitsForTheCallbackThatStartsItsRequest() {
    assertThat(run(EXCHANGE + "send b a 8 when r as echo;expect echo done").failure()).isNull();
  }

  @ParameterizedTest
  @CsvSource({"stall", "hold-events"})
  void aShortFaultDoesNotEndALongerOne(String verb) {
    String faults = verb + " b 100ms;" + verb + " b 1ms;";
    String check = "connect a b as c;run 50ms;expect c pending;expect c done";
    assertThat(run(faults + check).failure()).isNull();
  }

  @Test
  void aBodyWaitsWhileItsMemoryIsHeld() {
    String calls = "hold-memory b 100ms;call a b 100 as kept;call a b 64k lent as lent;";
    assertThat(
            run(calls + "run 50ms;expect kept pending;expect lent done;expect kept done").failure())
        .isNull();
  }

  @ParameterizedTest
  @CsvSource({"seed 1, 7", "no-extensions, 0"})
  void anErrorCodeNeedsTheExtensions(String header, int code) {
    String lines =
        ";call a b 1 handler later as c;settle;fail c code 7;expect c remote-error code ";
    assertThat(run(header + lines + code).failure()).isNull();
  }

  @Test
  void anEchoOfALentBodyIsCutToTheMemoryOfItsCaller() {
    String call = "call a b 64k handler later lent into 40k parts 3 as c;settle;";
    assertThat(run(call + "answer c echo as e;expect c truncated length 64k content e").failure())
        .isNull();
  }

  @Test
  void theSeedAloneDecidesTheDigest() {
    long digest = run(EXCHANGE).digest();
    assertThat(Executor.trace(script(EXCHANGE), Target.simulator()).digest()).isEqualTo(digest);
    assertThat(run("seed 2;" + EXCHANGE).digest()).isNotEqualTo(digest);
  }

  @Test
  void aRealBackendLeavesOutWhatItCannotDoAndSaysSo() {
    Script script = script(EXCHANGE + "partition a b;refuse-post a;expect r done content s");
    Report report = Executor.run(script, Target.real(tcp(), null));
    assertThat(report.failure()).isNull();
    assertThat(report.unreproduced()).map(Step::toString).containsExactly("partition a b");
  }
}
