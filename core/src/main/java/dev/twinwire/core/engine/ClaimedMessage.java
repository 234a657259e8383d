package dev.twinwire.core.engine;

import dev.twinwire.Claim;
import dev.twinwire.Completion;
import dev.twinwire.Endpoint;
import dev.twinwire.Worker;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A user's one-time handle on a claimed message. */
final class ClaimedMessage implements Claim {
  private final Engine engine;
  private final Connection connection;
  private final long tag;
  private final long length;
  private @Nullable Inbound message;

  ClaimedMessage(Engine engine, Inbound message) {
    this.engine = engine;
    this.message = message;
    connection = message.connection();
    tag = message.tag;
    length = message.length;
  }

  @Override
  public Endpoint endpoint() {
    return connection;
  }

  @Override
  public long tag() {
    return tag;
  }

  @Override
  public long length() {
    return length;
  }

  @Override
  public long receive(MemorySegment memory, long offset, long bytes, Completion completion) {
    checkUnused();
    return consume(engine.start(Request.Kind.RECEIVE, memory, offset, bytes, completion));
  }

  @Override
  public long receive(List<MemorySegment> parts, Completion completion) {
    checkUnused();
    return consume(engine.start(Request.Kind.RECEIVE, parts, completion));
  }

  @Override
  public long discard(Completion completion) {
    checkUnused();
    return consume(engine.start(Request.Kind.DISCARD, completion));
  }

  private void checkUnused() {
    engine.checkOpen();
    if (message == null) {
      throw new IllegalStateException(
          "this claim has already been received or discarded; use it once");
    }
  }

  private long consume(@Nullable Request request) {
    if (request == null) {
      return Worker.BUSY;
    }
    Objects.requireNonNull(message).attach(request);
    message = null;
    connection.sendControl();
    return request.id();
  }
}
