package dev.twinwire.core.front;

import dev.twinwire.Claim;
import dev.twinwire.SharedClaim;
import dev.twinwire.SharedEndpoint;
import dev.twinwire.SharedMessage;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** A view of a claim. The bare claim sees to it that it is used once. */
final class FrontClaim implements SharedClaim {
  private final ProgressLoop loop;
  private final Claim bare;
  private final SharedMessage message;
  private final long timeoutNanos;

  FrontClaim(ProgressLoop loop, Claim bare, SharedMessage message, long timeoutNanos) {
    this.loop = loop;
    this.bare = bare;
    this.message = message;
    this.timeoutNanos = timeoutNanos;
  }

  @Override
  public SharedClaim withTimeout(Duration timeout) {
    return new FrontClaim(loop, bare, message, Operation.toNanos(timeout));
  }

  @Override
  public SharedEndpoint endpoint() {
    return message.endpoint();
  }

  @Override
  public long tag() {
    return message.tag();
  }

  @Override
  public long length() {
    return message.length();
  }

  @Override
  public void receive(List<MemorySegment> parts) throws InterruptedException {
    receiving(parts).block();
  }

  @Override
  public CompletableFuture<Void> receiveAsync(List<MemorySegment> parts) {
    return receiving(parts).async();
  }

  private Operation<Void> receiving(List<MemorySegment> parts) {
    return taking("receive", op -> bare.receive(op.memory, op)).filling(parts);
  }

  @Override
  public void discard() throws InterruptedException {
    taking("discard", bare::discard).block();
  }

  @Override
  public CompletableFuture<Void> discardAsync() {
    return taking("discard", bare::discard).async();
  }

  private Operation<Void> taking(String verb, Operation.Starter<Void> starter) {
    return Operation.ofVoid(loop, () -> verb + " of claimed tag " + tag(), starter)
        .in(loop.receives)
        .within(timeoutNanos);
  }
}
