package dev.twinwire.core.operation;

import dev.twinwire.Status;

/** Carries a call of a user's handler to where users' code may run. It ends as it starts. */
final class Notice extends Request {
  Notice(Requests requests) {
    super(requests);
  }

  @Override
  protected String kind() {
    return "notice";
  }

  @Override
  protected String waitsFor() {
    return "waits for its turn";
  }

  @Override
  protected void onCancel(Status cause) {}
}
