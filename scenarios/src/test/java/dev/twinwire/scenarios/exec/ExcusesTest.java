package dev.twinwire.scenarios.exec;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.twinwire.Effect;
import dev.twinwire.Result;
import dev.twinwire.Status;
import dev.twinwire.scenarios.script.Outcome;
import java.lang.reflect.Proxy;
import java.util.Locale;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Each excuse that a checker accepts reaches no further than the manual's promise. */
class ExcusesTest extends MisledRun {
  private static final String LARGE = "send a b 64k as c;";

  /** Each row is near a real cause of its outcome, and misses it. */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          call a b 1 handler later as c;settle | remote-error | for no reason
          call a b 1 as c;cancel c | remote-error | for no reason
          call a b 1 reply 65m handler later as c;settle;answer c memory heap | refused | for no reason
          call a b 1 handler missing as c | over-limit | for no reason
          send a b 64k as c;send a b 1 as d;cancel d | cancelled | for no reason
          abort a b as c;cancel c | cancelled | for no reason
          abort a b as c | closed | for no reason
          send a b 64k timeout 1s as c | timed-out | for no reason
          send a b 64k as s;close a b as c | timed-out | for no reason
          flush a b as c;close b a | withdrawn | for no reason
          send a b 64k as c;settle;receive b a 64k;close b a | withdrawn | for no reason
          send a b 1 timeout 1ms;run 2ms;receive b a 1 as c | withdrawn | for no reason
          send a b 64k as c;receive b a 64k memory arena as r;free r | memory-lost | for no reason
          send a b 64k as c;remove-device b | device-failed | for no reason
          send a b 64k as c;close a b | peer-closed | for no reason
          send a b 64k as c;abort a b | peer-failed | for no reason
          send a b 64k as c;close b a | peer-failed | for no reason
          send a b 64k as c;pause b 30s | peer-failed | for no reason
          call a b 1 handler later as c;pause b 30s | peer-failed | for no reason
          call a b 1m as c;pause a 30s | peer-failed | for no reason
          send a b 64k timeout 60s as c;pause b 6s | peer-failed | for no reason
          repeat 30;call a b 1 slow-handler 1s;end;send a b 64k as c;run 20s | peer-failed | for no reason
          send a b 64k as c;partition a b | unreachable | for no reason
          partition a b;connect a b link 2 as c | timed-out | for no reason
          connect a b link 2 timeout 1s as c | cancelled | for no reason
          connect a b link 2 as c | refused | for no reason
          call a b 1 handler later as c;settle;close a b | closed | cut off a call
          send a b 64k as c;close a b | closed | cut off a send
          flush a b as c;close a b | closed | cut off a flush
          expose b 8 as x;write a b x 8 as c;close a b | closed | cut off a write
          send a b 64k;settle;receive b a 64k as c;close b a | closed | cut off a receive
          call a b 1 reply 64k handler later as d;settle;answer d as c;close b a | closed | cut off
          send a b 64k;settle;receive b a 64k as c;close a b | peer-closed | cut off a receive
          call a b 1 reply 64k handler later as c;settle;answer c;close b a | peer-closed | cut off a call
          """)
  void anOutcomeNeedsItsOwnCause(String lines, String outcome, String message) throws Exception {
    endAs(call(lines), outcome);
    assertThat(found()).contains(message);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          call a b 1 handler later as c;settle;fail c | remote-error
          send a b 64k as c;abort a b | closed
          send a b 64k as c;abort b a | peer-failed
          close a b;send a b 1 as c | closed
          send a b 64k as c;close b a | withdrawn
          send a b 64k as c;stall b 11s | peer-failed
          """)
  void aCauseExcusesItsOutcome(String lines, String outcome) throws Exception {
    endAs(call(lines), outcome);
    assertThat(found()).isEqualTo("nothing");
  }

  @Test
  void whoeverClosesAnEndpointIsNotToldOfAFailure() {
    End end = call("close a b as c").end();
    steps.checkers.causes.endpointFailed(end, Status.CLOSED, "");
    assertThat(found()).contains("ended as closed for no reason");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          receive a b 1 as c | cancelled
          close a b;send a b 1 as c | closed
          call a b 1 handler missing as c | refused
          """)
  void whatNeverBeganHasNoEffect(String lines, String outcome) throws Exception {
    Request request = call(lines);
    new DeliveryChecker(model).ended(request, forge(request, outcome));
    assertThat(found()).contains("never began");
  }

  @Test
  void aSendFromAClosedArenaMayNotDeliverOtherBytes() {
    Request send = call("send a b 8 memory arena as c;free c");
    send.sent[0]++;
    take("receive b a 8");
    assertThat(finish()).contains("is not that of");
  }

  @Test
  void aReplyPastTheLimitIsNotDone() {
    call("call a b 1 reply 8 handler later as c;settle;answer c").replyTooLong = true;
    assertThat(finish()).contains("beyond maxCallBytes");
  }

  @Test
  void aCallCountsOnceAgainstTheQueue() {
    start("set max-queued-sends 2");
    take("connect a b;settle;call a b 64k as c");
    steps.checkers.all.forEach(checker -> checker.refused(named("c")));
    assertThat(found()).contains("back-pressure below the limits");
  }

  @Test
  void aDeadlineThatHasNotPassedIsNoCancel() {
    Request call = call("call a b 1 handler later timeout 1s as c;settle;cancel c;progress a");
    call.cancelled = false;
    assertThat(finish()).contains("is cancelled for no reason");
  }

  @Test
  void aRequestThatHasNotBegunGetsNoGrace() {
    call("receive a b 1 as c").dueNanos = model.now();
    take("run 100ms");
    steps.checkers.inspect();
    assertThat(found()).contains("had not begun, and outlived");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          call a b 1 handler later as c;settle | answered | call never ends
          call a b 1 handler later as c;settle;close a b | answered | never ends
          send a b 64k as c;settle | matched | send never ends
          """)
  void whatOnlyATimerWouldEndIsLate(String lines, String pretence, String message) {
    Request request = call(lines);
    if (pretence.equals("answered")) {
      request.served.answered = true;
    } else {
      request.stage = Request.Stage.MATCHED;
    }
    takeUntilFailure("run 100ms");
    assertThat(found()).contains("with all at rest", message);
  }

  @Test
  void aFlushDoesNotWaitForAnAnswer() {
    Request flush = call("call a b 1 handler later;settle;flush a b as c");
    assertThat(Waits.forScript(flush)).isFalse();
  }

  @Test
  void loadThatDoesNotStopExcusesNothing() {
    call("call a b 1 slow-handler 1ms again;" + LARGE + "settle").stage = Request.Stage.MATCHED;
    assertThat(finish()).contains("starves under the load");
  }

  @Test
  void anotherConnectionsFaultExcusesNothing() {
    start("nodes a b c");
    take("connect a b;connect c b;settle;" + LARGE + "settle;pause c 100s");
    named("c").stage = Request.Stage.MATCHED;
    takeUntilFailure("run 90s");
    assertThat(found()).contains("another connection's fault has stopped");
  }

  @ParameterizedTest
  @CsvSource({"call a b 1 link 2, slow calls of one other", "connect a b link 3, slow callbacks"})
  void aBacklogMayNotGoFirst(String step, String message) {
    Request backlog = call("connect a b link 2;call a b 1 slow-handler 1ms as c;settle;" + step);
    backlog.end().other().slowHandlers += 20;
    backlog.end().other().node.slowCallbacks += 20;
    assertThat(finish()).contains(message);
  }

  @Test
  void statisticsMustAddUp() {
    call("send a b 1 as c;settle").end().departed.add(null);
    assertThat(finish()).contains("differ from the script's count");
  }

  private void takeUntilFailure(String lines) {
    assertThatThrownBy(() -> take(lines + ";settle")).isInstanceOf(Journal.Stop.class);
  }

  /** Shows the checker of causes a request as if it had ended in this way. */
  private void endAs(Request request, String outcome) throws Exception {
    steps.checkers.causes.ended(request, forge(request, outcome));
  }

  private static Result forge(Request request, String outcome) throws Exception {
    request.outcome = Outcome.valueOf(outcome.toUpperCase(Locale.ROOT).replace('-', '_'));
    Object status = Status.class.getField(request.outcome.name()).get(null);
    Map<String, Object> values = Map.of("status", status, "detail", "", "effect", Effect.UNKNOWN);
    return (Result)
        Proxy.newProxyInstance(
            ExcusesTest.class.getClassLoader(),
            new Class<?>[] {Result.class},
            (_, method, _) -> values.get(method.getName()));
  }
}
