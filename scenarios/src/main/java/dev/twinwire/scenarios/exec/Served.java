package dev.twinwire.scenarios.exec;

import dev.twinwire.Call;
import dev.twinwire.scenarios.script.Field;

/** The peer's side of a call, from when its handler has run. */
final class Served {
  /** The caller's request. */
  final Request call;

  /** The end that serves it. */
  final End end;

  final Call handle;

  /** The handler has replied to it or failed it. */
  boolean answered;

  /** The handler has failed it, and with which code. */
  boolean failed;

  int errorCode;
  String errorText = Scripted.TEXT;

  /** The handler has been told of a cancel. */
  boolean told;

  private boolean cancelledAtAnswer;

  Served(Request call, Call handle) {
    this.call = call;
    this.end = call.end().other();
    this.handle = handle;
  }

  boolean isLent() {
    return call.step.has(Field.LENT);
  }

  /** A lent handle may be another call's after the answer, so it is asked only until then. */
  boolean isCancelled() {
    return answered ? cancelledAtAnswer : handle.isCancelled();
  }

  /** Notes that the answer is about to be given. */
  void answer() {
    cancelledAtAnswer = handle.isCancelled();
    answered = true;
    end.openCalls.remove(this);
  }

  @Override
  public String toString() {
    return call.toString();
  }
}
