package dev.twinwire.core.message;

import dev.twinwire.Status;
import dev.twinwire.core.connection.Connection;
import dev.twinwire.core.operation.Request;
import dev.twinwire.core.operation.Requests;

/** A send that was over within its call. All that is left of it is an id and a callback. */
final class Sent extends Request {
  Sent(Requests requests) {
    super(requests);
  }

  /** Ends it, and returns its id. */
  long to(Connection peer, long tag, long length) {
    concern(peer, tag, length);
    succeedUnqueued();
    return id();
  }

  @Override
  protected String kind() {
    return "send";
  }

  @Override
  protected String particulars() {
    return " tag 0x" + Long.toHexString(tag());
  }

  @Override
  protected String waitsFor() {
    return "waits for its turn";
  }

  @Override
  protected void onCancel(Status cause) {}
}
