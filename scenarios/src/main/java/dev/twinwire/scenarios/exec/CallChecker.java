package dev.twinwire.scenarios.exec;

import dev.twinwire.Result;
import dev.twinwire.scenarios.script.Outcome;
import dev.twinwire.scenarios.script.Verb;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.Arrays;

/**
 * A call runs its handler at most once, in its turn and with the body sent, and ends with that
 * handler's answer.
 */
final class CallChecker implements Checker {
  private final Model model;
  private final Journal journal;

  CallChecker(Model model) {
    this.model = model;
    this.journal = model.journal;
  }

  @Override
  public void started(Request call) {
    if (call.verb == Verb.CALL) {
      call.end().calls++;
      call.end().other().unservedCalls.add(call);
      call.end().other().node.hasHadMessages = true;
    }
  }

  @Override
  public void served(Served served) {
    Request call = served.call;
    End end = served.end;
    end.unservedCalls.remove(call);
    if (call.served != null) {
      journal.fail(Check.EXACTLY_ONCE, end.node.name(), "{} was served twice", call);
    }
    if (call.result != null) {
      checkMayHaveRun(call, call.result);
    }
    if (!served.handle.endpoint().equals(end.endpoint)) {
      journal.fail(Check.MATCHING, end.node.name(), "{} came from another endpoint", call);
    }
    checkBody(served);
    if (Room.isSmall(call)) {
      Request last = end.lastSmallCall;
      if (last != null && last.serial > call.serial) {
        journal.fail(Check.MATCHING, end.node.name(), "{} was served after {}", call, last);
      }
      end.lastSmallCall = call;
    }
  }

  /** Kept or lent, the body is the handler's until it answers, whatever became of the caller. */
  void checkBody(Served served) {
    Request call = served.call;
    if (served.handle.body().mismatch(MemorySegment.ofArray(call.sent)) >= 0) {
      journal.fail(Check.PAYLOAD, served.end.node.name(), "the body of {} has changed", call);
    }
  }

  @Override
  public void inspect() {
    model.openCalls().forEach(this::checkBody);
  }

  @Override
  public void ended(Request call, Result result) {
    if (call.verb != Verb.CALL) {
      return;
    }
    if (call.served != null) {
      checkMayHaveRun(call, result);
    }
    if (model.hasExtensions() || call.hadNoEffect()) {
      // Without the extensions, the peer is not told of a call that was given up.
      call.end().other().unservedCalls.remove(call);
    }
    if (call.hasReceived()) {
      checkReply(call, result);
    }
    checkError(call, result);
  }

  private void checkMayHaveRun(Request call, Result result) {
    if (call.hadNoEffect()) {
      journal.fail(Check.DELIVERY, call.node.name(), "{} had no effect, and was served", call);
    } else if (result.isSafeToRetry()) {
      journal.fail(Check.DELIVERY, call.node.name(), "{} is safe to retry, and was served", call);
    }
  }

  private void checkReply(Request call, Result result) {
    String node = call.node.name();
    Request answer = call.partner;
    if (answer == null || result.length() != answer.sent.length) {
      journal.fail(Check.PAYLOAD, node, "{} got a reply that was not its own", call);
      return;
    }
    if (call.replyTooLong) {
      journal.fail(Check.LIMITS, node, "{} was given a reply beyond maxCallBytes", call);
    }
    Loan memory = call.replyLoan;
    int length = memory == null ? answer.sent.length : Math.min(memory.length, answer.sent.length);
    if ((length < answer.sent.length) != (call.outcome == Outcome.TRUNCATED)) {
      journal.fail(
          Check.PAYLOAD, node, "{} took {} bytes and ended as {}", call, length, result.status());
    }
    if (memory != null && result.body().byteSize() > 0) {
      journal.fail(Check.PAYLOAD, node, "{} brought memory, and was given a body too", call);
    }
    call.received =
        memory == null
            ? result.body().toArray(ValueLayout.JAVA_BYTE)
            : Arrays.copyOf(call.received, length);
    boolean unknown = memory != null && memory.block.isFreed();
    if (!unknown && !Arrays.equals(call.received, Arrays.copyOf(answer.sent, length))) {
      journal.fail(Check.PAYLOAD, node, "{} got a reply that was not its own", call);
    }
  }

  private void checkError(Request call, Result result) {
    String node = call.node.name();
    Served served = call.served;
    int code = 0;
    if (call.outcome == Outcome.REMOTE_ERROR) {
      if (served != null
          && served.failed
          && Scripted.tells(result.detail(), served.errorText, Scripted.ERROR_BYTES)) {
        code = model.hasExtensions() ? served.errorCode : 0;
      } else if (call.partner == null || !call.partner.isWithdrawn(model.now())) {
        journal.fail(
            Check.PAYLOAD, node, "{} got an error that was not its own: {}", call, result.detail());
      }
    }
    if (result.errorCode() != code) {
      journal.fail(
          Check.PAYLOAD, node, "{} got error code {} and not {}", call, result.errorCode(), code);
    }
  }
}
