package dev.twinwire.core.message;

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
public abstract class AbstractInbox implements Inbox {
  private record Peeked(Endpoint endpoint, long tag, long length) implements Message {}

  private final Matching matching;

  protected AbstractInbox(Matching matching) {
    this.matching = matching;
  }

  /** Returns the one source, or null for any. */
  protected abstract @Nullable Source source();

  @Override
  public final long receive(
      long tag, long mask, MemorySegment memory, long offset, long length, Completion completion) {
    return post(matching.receives.tryStart(memory, offset, length, true, completion), tag, mask);
  }

  @Override
  public final long receive(long tag, long mask, List<MemorySegment> parts, Completion completion) {
    return post(matching.receives.tryStart(parts, true, completion), tag, mask);
  }

  @Override
  public final long discard(long tag, long mask, Completion completion) {
    return post(matching.tryStart(Receive.Kind.DISCARD, completion), tag, mask);
  }

  @Override
  public final long claim(long tag, long mask, Completion completion) {
    return post(matching.tryStart(Receive.Kind.CLAIM, completion), tag, mask);
  }

  @Override
  public final @Nullable Message peek(long tag, long mask) {
    Inbound message = find(tag, mask);
    return message == null
        ? null
        : new Peeked(message.source().connection.endpoint, message.tag(), message.length());
  }

  @Override
  public final @Nullable Claim tryClaim(long tag, long mask) {
    Inbound message = find(tag, mask);
    return message == null ? null : matching.claim(message);
  }

  private @Nullable Inbound find(long tag, long mask) {
    matching.door.checkOpen();
    return matching.find(source(), tag, mask);
  }

  private long post(@Nullable Receive request, long tag, long mask) {
    return request == null ? Worker.BUSY : matching.post(request, source(), tag, mask);
  }
}
