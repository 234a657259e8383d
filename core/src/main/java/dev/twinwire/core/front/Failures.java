package dev.twinwire.core.front;

import dev.twinwire.Effect;
import dev.twinwire.RequestFailedException;
import dev.twinwire.Status;

/** The failures of requests that the front ends without the worker. */
final class Failures {
  private Failures() {}

  static RequestFailedException unstarted(Status status, String detail) {
    return new RequestFailedException(status, Effect.NONE, detail, null);
  }

  static RequestFailedException abandoned(Status status, String detail) {
    return new RequestFailedException(status, Effect.UNKNOWN, detail, null);
  }
}
