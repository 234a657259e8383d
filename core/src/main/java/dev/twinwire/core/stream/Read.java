package dev.twinwire.core.stream;

import dev.twinwire.ByteStream;
import dev.twinwire.Effect;
import dev.twinwire.Status;
import dev.twinwire.core.connection.Connection;
import dev.twinwire.core.operation.Request;
import dev.twinwire.core.operation.Requests;
import dev.twinwire.core.util.Chain;

/** A read of a stream. Bytes are copied into it at its end, so it can be cancelled at any time. */
public final class Read extends Request {
  private final Chain.Link<Read> link = new Chain.Link<>(this);

  Read(Requests requests) {
    super(requests);
  }

  void waitIn(Chain<Read> queue, Connection connection) {
    concern(connection, 0, 0);
    queue.add(link);
  }

  /** Ends it with the answer of {@link Backlog#copyTo}. */
  void finish(long bytes) {
    if (bytes < 0) {
      endLost(Effect.UNKNOWN);
    } else {
      concern(connection(), 0, bytes);
      succeed();
    }
  }

  void reachEnd() {
    concern(connection(), 0, ByteStream.END);
    succeed();
  }

  @Override
  protected void onCancel(Status cause) {
    end(cause, Effect.NONE, "");
  }

  @Override
  protected void onEnded() {
    link.unlink();
  }

  @Override
  protected String kind() {
    return "stream read";
  }

  @Override
  protected String waitsFor() {
    return "waits for the peer to write";
  }
}
