package dev.twinwire.scenarios.shared;

import dev.twinwire.SharedCall;
import org.jspecify.annotations.Nullable;

/** A call as its handler has it. */
final class Served {
  final Request request;
  final SharedCall call;
  final End end;

  /** The thread of a blocking handler that has not returned. */
  @Nullable Thread thread;

  /** Whether that handler waits for an answer or an interrupt. */
  boolean parked;

  boolean answered;

  /** The reply, if that was the answer. */
  byte @Nullable [] reply;

  /** The request that sends the reply, if it has a future. */
  @Nullable Request answer;

  /** A part of the text of the failure, if that was the answer. */
  @Nullable String error;

  int code;
  int cancelCallbacks = 1;
  int cancelsTold;

  Served(Request request, SharedCall call, End end) {
    this.request = request;
    this.call = call;
    this.end = end;
  }

  void failed(String text, int errorCode) {
    if (!answered) {
      answered = true;
      error = text;
      code = errorCode;
    }
  }
}
