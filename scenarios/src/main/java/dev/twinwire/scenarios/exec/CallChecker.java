package dev.twinwire.scenarios.exec;

import dev.twinwire.Call;
import dev.twinwire.Result;
import dev.twinwire.scenarios.script.Field;
import dev.twinwire.scenarios.script.Handler;
import dev.twinwire.scenarios.script.Outcome;
import dev.twinwire.scenarios.script.Verb;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.Arrays;

/**
 * A call runs its handler at most once, with the body sent, and ends with that handler's answer.
 */
final class CallChecker implements Checker {
  private final Model model;
  private final Journal journal;

  CallChecker(Model model) {
    this.model = model;
    this.journal = model.journal;
  }

  void served(Request call, Call served) {
    End end = call.end().other();
    if (call.served != null) {
      journal.fail(Check.EXACTLY_ONCE, end.node.name(), "{} was served twice", call);
    }
    if (call.hadNoEffect()) {
      journal.fail(Check.DELIVERY, end.node.name(), "{} had no effect, and was served", call);
    }
    if (!served.endpoint().equals(end.endpoint)) {
      journal.fail(Check.MATCHING, end.node.name(), "{} came from another endpoint", call);
    }
    checkBody(call, served);
    if (call.size() > end.node.settings.maxCallBytes()) {
      journal.fail(Check.LIMITS, end.node.name(), "{} was served beyond maxCallBytes", call);
    }
  }

  /** The body is the handler's to keep, so this holds for as long as the call is open. */
  void checkBody(Request call, Call served) {
    if (served.body().mismatch(MemorySegment.ofArray(call.sent)) >= 0 && !call.hasLostMemory()) {
      journal.fail(
          Check.PAYLOAD, call.end().other().node.name(), "the body of {} has changed", call);
    }
  }

  @Override
  public void ended(Request call, Result result) {
    if (call.verb != Verb.CALL) {
      return;
    }
    String node = call.node.name();
    Handler handler = call.step.choice(Field.HANDLER, Handler.REPLY);
    Request answer = call.partner;
    if (call.hadNoEffect() && call.served != null) {
      journal.fail(Check.DELIVERY, node, "{} had no effect, and was served", call);
    }
    call.end().other().callsInDoubt += call.served == null ? 1 : 0;
    if (call.isDone()) {
      call.received = result.body().toArray(ValueLayout.JAVA_BYTE);
      boolean right =
          answer != null
              && result.length() == answer.sent.length
              && (Arrays.equals(call.received, answer.sent) || answer.hasLostMemory());
      if (!right) {
        journal.fail(Check.PAYLOAD, node, "{} got a reply that was not its own", call);
      }
    }
    boolean failed = call.served != null && (handler == Handler.FAIL || handler == Handler.THROW);
    boolean unsent = answer != null && answer.isGivenUp(model.now());
    if (call.outcome == Outcome.REMOTE_ERROR
        && !unsent
        && !(failed && result.detail().contains(Scripted.TEXT))) {
      journal.fail(
          Check.PAYLOAD, node, "{} got an error that was not its own: {}", call, result.detail());
    }
  }
}
