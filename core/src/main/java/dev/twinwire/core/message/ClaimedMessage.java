package dev.twinwire.core.message;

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
  private final Matching matching;
  private final Source source;
  private final long tag;
  private final long length;
  private @Nullable Inbound message;

  ClaimedMessage(Matching matching, Inbound message) {
    this.matching = matching;
    this.message = message;
    source = message.source();
    tag = message.tag();
    length = message.length();
  }

  @Override
  public Endpoint endpoint() {
    return source.connection.endpoint;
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
    return consume(matching.receives.tryStart(memory, offset, bytes, true, completion));
  }

  @Override
  public long receive(List<MemorySegment> parts, Completion completion) {
    checkUnused();
    return consume(matching.receives.tryStart(parts, true, completion));
  }

  @Override
  public long discard(Completion completion) {
    checkUnused();
    return consume(matching.tryStart(Receive.Kind.DISCARD, completion));
  }

  private void checkUnused() {
    matching.door.checkOpen();
    if (message == null) {
      throw new IllegalStateException(
          "this claim has already been received or discarded; use it once");
    }
  }

  private long consume(@Nullable Receive request) {
    if (request == null) {
      return Worker.BUSY;
    }
    Objects.requireNonNull(message).attach(request);
    message = null;
    source.sendControl();
    return request.id();
  }
}
