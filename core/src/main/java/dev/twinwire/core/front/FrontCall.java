package dev.twinwire.core.front;

import dev.twinwire.Call;
import dev.twinwire.SharedCall;
import dev.twinwire.SharedCallHandler;
import dev.twinwire.SharedEndpoint;
import dev.twinwire.core.stats.Log;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;

/** A peer's call, which any thread may answer. */
final class FrontCall implements SharedCall {
  private final ProgressLoop loop;
  private final Call bare;
  private final SharedEndpoint endpoint;
  private final AtomicBoolean answered = new AtomicBoolean();

  FrontCall(Links links, Call bare) {
    this.loop = links.loop;
    this.bare = bare;
    endpoint = links.endpoint(bare.endpoint());
  }

  void serve(SharedCallHandler handler) {
    try {
      handler.onCall(this);
    } catch (RuntimeException | Error thrown) {
      Log.error("a call handler threw", thrown);
      if (!answered.getAndSet(true)) {
        bare.fail(thrown.toString());
      }
    }
  }

  @Override
  public SharedEndpoint endpoint() {
    return endpoint;
  }

  @Override
  public MemorySegment body() {
    return bare.body();
  }

  @Override
  @SuppressWarnings("FutureReturnValueIgnored") // The caller learns of a failure.
  public void reply(MemorySegment body) {
    replyAsync(body);
  }

  @Override
  public CompletableFuture<Void> replyAsync(MemorySegment body) {
    Operation<Void> reply =
        Operation.ofVoid(loop, () -> "reply to " + endpoint.remoteAddress(), this::startReply)
            .reading(List.of(body));
    Segments.requireShared(body, loop);
    markAnswered();
    return reply.submit();
  }

  private long startReply(Operation<Void> operation) {
    try {
      return bare.reply(operation.segment(), operation);
    } catch (RuntimeException thrown) {
      // Nobody can answer any more, and the caller must not wait for ever.
      bare.fail(thrown.toString());
      throw thrown;
    }
  }

  @Override
  public void fail(String message) {
    Objects.requireNonNull(message, "message");
    markAnswered();
    loop.execute(() -> bare.fail(message));
  }

  private void markAnswered() {
    if (answered.getAndSet(true)) {
      throw new IllegalStateException("the call was answered before");
    }
  }
}
