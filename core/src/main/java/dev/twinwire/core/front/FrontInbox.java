package dev.twinwire.core.front;

import dev.twinwire.Claim;
import dev.twinwire.Inbox;
import dev.twinwire.Message;
import dev.twinwire.Result;
import dev.twinwire.SharedClaim;
import dev.twinwire.SharedInbox;
import dev.twinwire.SharedMessage;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The receiving side of a shared worker or endpoint, with one view's time-out. */
abstract class FrontInbox implements SharedInbox {
  final Links links;
  final ProgressLoop loop;
  final long timeoutNanos;
  private final Inbox bare;
  private final Lane receives;
  private final @Nullable Link source;

  FrontInbox(Links links, @Nullable Link source, long timeoutNanos) {
    this.links = links;
    this.loop = links.loop;
    this.source = source;
    this.bare = source == null ? loop.worker : source.bare;
    this.receives = source == null ? loop.receives : source.receives;
    this.timeoutNanos = timeoutNanos;
  }

  @Override
  public SharedMessage receive(long tag, long mask, List<MemorySegment> parts)
      throws InterruptedException {
    return receiving(tag, mask, parts).block();
  }

  @Override
  public CompletableFuture<SharedMessage> receiveAsync(
      long tag, long mask, List<MemorySegment> parts) {
    return receiving(tag, mask, parts).async();
  }

  private Operation<SharedMessage> receiving(long tag, long mask, List<MemorySegment> parts) {
    Operation.Starter<SharedMessage> starter =
        op ->
            op.memory.size() == 1
                ? bare.receive(tag, mask, op.segment(), 0, op.segment().byteSize(), op)
                : bare.receive(tag, mask, op.memory, op);
    return matching("receive", tag, mask, starter, links::message).filling(parts);
  }

  @Override
  public SharedMessage discard(long tag, long mask) throws InterruptedException {
    return discarding(tag, mask).block();
  }

  @Override
  public CompletableFuture<SharedMessage> discardAsync(long tag, long mask) {
    return discarding(tag, mask).async();
  }

  private Operation<SharedMessage> discarding(long tag, long mask) {
    return matching("discard", tag, mask, op -> bare.discard(tag, mask, op), links::message);
  }

  @Override
  public SharedClaim claim(long tag, long mask) throws InterruptedException {
    return claiming(tag, mask).block();
  }

  @Override
  public CompletableFuture<SharedClaim> claimAsync(long tag, long mask) {
    return claiming(tag, mask).async();
  }

  private Operation<SharedClaim> claiming(long tag, long mask) {
    return matching(
        "claim", tag, mask, op -> bare.claim(tag, mask, op), done -> links.claim(done.claim()));
  }

  private <T> Operation<T> matching(
      String verb, long tag, long mask, Operation.Starter<T> starter, Function<Result, T> reader) {
    return new Operation<T>(loop, () -> describe(verb, tag, mask), starter, reader)
        .in(receives)
        .of(source)
        .within(timeoutNanos);
  }

  private String describe(String verb, long tag, long mask) {
    return verb
        + (mask == Inbox.ANY_TAG ? " of any tag" : " of tag " + tag)
        + (mask == Inbox.ANY_TAG || mask == Inbox.EXACT ? "" : "/0x" + Long.toHexString(mask))
        + " from "
        + (source == null ? "any peer" : source.bare.remoteAddress());
  }

  // While receives wait to start, a new one would wait behind them, and so take nothing now.

  @Override
  public @Nullable SharedMessage peek(long tag, long mask) {
    return loop.<@Nullable SharedMessage>query(
        "peek",
        () -> {
          Message message = receives.waiting.isEmpty() ? bare.peek(tag, mask) : null;
          return message == null ? null : links.message(message);
        });
  }

  @Override
  public @Nullable SharedClaim tryClaim(long tag, long mask) {
    return loop.<@Nullable SharedClaim>query(
        "claim",
        () -> {
          Claim claim = receives.waiting.isEmpty() ? bare.tryClaim(tag, mask) : null;
          return claim == null ? null : links.claim(claim);
        });
  }
}
