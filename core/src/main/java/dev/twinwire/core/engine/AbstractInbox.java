package dev.twinwire.core.engine;

import dev.twinwire.Claim;
import dev.twinwire.Completion;
import dev.twinwire.Endpoint;
import dev.twinwire.Inbox;
import dev.twinwire.Message;
import dev.twinwire.Worker;
import java.lang.foreign.MemorySegment;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The receiving calls, which a worker and an endpoint share but for the source. */
abstract class AbstractInbox implements Inbox {
  private record Peeked(Endpoint endpoint, long tag, long length) implements Message {}

  abstract Engine engine();

  /** Returns the one source, or null for any. */
  abstract @Nullable Connection source();

  @Override
  public final long receive(
      long tag, long mask, MemorySegment memory, long offset, long length, Completion completion) {
    return post(
        engine().start(Request.Kind.RECEIVE, memory, offset, length, completion), tag, mask);
  }

  @Override
  public final long receive(long tag, long mask, List<MemorySegment> parts, Completion completion) {
    return post(engine().start(Request.Kind.RECEIVE, parts, completion), tag, mask);
  }

  @Override
  public final long discard(long tag, long mask, Completion completion) {
    return post(engine().start(Request.Kind.DISCARD, completion), tag, mask);
  }

  @Override
  public final long claim(long tag, long mask, Completion completion) {
    return post(engine().start(Request.Kind.CLAIM, completion), tag, mask);
  }

  @Override
  public final @Nullable Message peek(long tag, long mask) {
    Inbound message = find(tag, mask);
    return message == null ? null : new Peeked(message.connection(), message.tag, message.length);
  }

  @Override
  public final @Nullable Claim tryClaim(long tag, long mask) {
    Inbound message = find(tag, mask);
    return message == null ? null : engine().matching.claim(message);
  }

  private @Nullable Inbound find(long tag, long mask) {
    engine().checkOpen();
    return engine().matching.find(source(), tag, mask);
  }

  private long post(@Nullable Request request, long tag, long mask) {
    return request == null ? Worker.BUSY : engine().matching.post(request, source(), tag, mask);
  }
}
