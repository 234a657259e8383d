package dev.twinwire.scenarios.exec;

import static org.assertj.core.api.Assertions.assertThat;

import dev.twinwire.Result;
import dev.twinwire.scenarios.script.Outcome;
import java.lang.foreign.MemorySegment;
import java.lang.reflect.Proxy;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Makes each check of calls and budgets fire, by misleading it about a library that is right. */
class CheckersTest extends MisledRun {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          max-open-calls 2 | max-open-calls 1 | call a b 1 handler later;call a b 1 | 2 open calls
          max-call-bytes 4k | max-call-bytes 1k | call a b 2k | 2048 bytes in one call
          max-call-bytes 4k | max-call-bytes 1k | call a b 1k handler later;call a b 1k | of one peer's open calls
          max-call-bytes 4k | max-call-bytes 1k | call a b 1k handler later;call a b 1k link 2 handler later;call a b 1k link 3 handler later | 3072 bytes of open calls
          max-open-calls 1 | max-open-calls 2 | call a b 1 handler later;call a b 1 | call never ends
          max-call-bytes 1k | max-call-bytes 2k | call a b 1k handler later;call a b 1k | call never ends
          max-call-bytes 1k | max-call-bytes 1536 | call a b 1k handler later;call a b 1k link 2 handler later;settle;call a b 1k link 3 | call never ends
          eager-bytes 1k;set max-call-bytes 16k | max-call-bytes 1m | call a b 8k;call a b 8 | was served after
          max-unexpected-messages 1 | max-unexpected-messages 2;set endpoint-unexpected-messages 1 | send a b 1;send a b 1 | send never ends
          max-unexpected-messages 9 | max-unexpected-messages 8 | settle | has a window of 9
          max-unexpected-messages 256 | max-unexpected-messages 256;set shared-unexpected-messages 0 | settle | shared messages in windows
          max-unexpected-messages 4 | max-unexpected-messages 1;set shared-unexpected-messages 0;set max-endpoints 1 | close a b link 2;close a b link 3;send a b 1;send a b 1;send a b 1 | 3 unexpected messages in all
          max-endpoints 3 for b | max-endpoints 4 | connect a b link 4 | for no reason
          """)
  void aServerWithOtherLimitsThanItsSettingsIsFound(
      String real, String believed, String lines, String message) throws Exception {
    start("set " + real);
    take("connect a b;connect a b link 2;connect a b link 3;settle");
    var settings = ScriptNode.class.getDeclaredField("settings");
    settings.setAccessible(true);
    settings.set(model.node("b"), header("set " + believed).settingsOf("b").build());
    take(lines);
    assertThat(finish()).contains(message);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          call a b 1 handler later as c;settle;cancel c | is never told of its cancel
          call a b 1 handler later;call a b 1 as c;settle;cancel c | credits for nothing that waits
          call a b 1 handler fail code 7 | got error code 0 and not 7
          """)
  void aServerThatIgnoresTheExtensionsIsFound(String lines, String message) {
    start("set max-open-calls 1");
    model.node("b").inspection().dropExtensions();
    take("connect a b;settle;" + lines);
    assertThat(finish()).contains(message);
  }

  @Test
  void aCancelNeedsACause() {
    Request call = call("call a b 1 handler later as c;settle;cancel c;progress a");
    call.cancelled = false;
    assertThat(finish()).contains("is cancelled for no reason");
  }

  @Test
  void aCancelIsToldOnce() {
    tell(call("call a b 1 handler later as c;settle;cancel c;settle"));
    assertThat(finish()).contains("told twice");
  }

  @Test
  void onlyACancelledCallIsToldOfACancel() {
    tell(call("call a b 1 handler later as c;settle"));
    assertThat(finish()).contains("a cancel that it does not have");
  }

  @Test
  void aLentBodyMustOutlastItsConnection() {
    Request call = call("call a b 1k handler later lent as c;settle;abort a b;settle");
    call.served.handle.body().fill((byte) 0);
    assertThat(finish()).contains("has changed");
  }

  @Test
  void aCallThatWasServedIsNotSafeToRetry() {
    endAgain(call("call a b 1 handler fail as c;settle"), "isSafeToRetry", true);
    assertThat(finish()).contains("is safe to retry, and was served");
  }

  @Test
  void aReplyThatDoesNotFitIsTruncated() {
    Request call = call("call a b 1 reply 9 into 8 as c;settle");
    call.outcome = Outcome.DONE;
    steps.checkers.calls.ended(call, call.result);
    assertThat(finish()).contains("took 8 bytes and ended as");
  }

  @Test
  void aCallWithMemoryGetsNoBody() {
    Request call = call("call a b 1 reply 8 into 8 as c;settle");
    endAgain(call, "body", MemorySegment.ofArray(new byte[8]));
    assertThat(finish()).contains("was given a body too");
  }

  @Test
  void theMemoryOfACallHoldsItsReply() {
    Request call = call("call a b 1 reply 8 into 8 as c;settle");
    call.received[7]++;
    steps.checkers.calls.ended(call, call.result);
    assertThat(finish()).contains("a reply that was not its own");
  }

  @Test
  void theMemoryOfACancelledCallIsLeftAlone() {
    Request call = call("call a b 1 reply 8 into 8 handler later as c;settle;cancel c;settle");
    call.replyLoan.slice().fill((byte) 0);
    assertThat(finish()).contains("changed while no request had it");
  }

  @Test
  void aCallDoesNotOvertakeAWrite() {
    Request call = call("expose b 1k as x;write a b x 1k;call a b 1 as c");
    steps.checkers.oneSided.served(new Served(call, null));
    assertThat(finish()).contains("overtook");
  }

  private void tell(Request call) {
    call.served.end.node.entered = true;
    steps.checkers.cancels.told(call.served);
  }

  /** Shows the checker a call's result once more, with one method's value replaced. */
  private void endAgain(Request call, String name, Object value) {
    Object forged =
        Proxy.newProxyInstance(
            getClass().getClassLoader(),
            new Class<?>[] {Result.class},
            (_, method, arguments) ->
                method.getName().equals(name) ? value : method.invoke(call.result, arguments));
    steps.checkers.calls.ended(call, (Result) forged);
  }
}
