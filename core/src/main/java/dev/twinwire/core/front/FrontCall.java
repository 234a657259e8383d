package dev.twinwire.core.front;

import dev.twinwire.Call;
import dev.twinwire.SharedCall;
import dev.twinwire.SharedCallHandler;
import dev.twinwire.SharedEndpoint;
import dev.twinwire.core.engine.FrontSupport;
import dev.twinwire.core.stats.Log;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/**
 * A peer's call, which any thread may answer. The bare call may be reused after its one answer, so
 * nothing else reaches it.
 */
final class FrontCall implements SharedCall {
  private final ProgressLoop loop;
  private final Call bare;
  private final SharedEndpoint endpoint;
  private final MemorySegment body;
  private final AtomicBoolean answered = new AtomicBoolean();
  private volatile boolean cancelled;

  /** Progress thread only. */
  private @Nullable Runnable onCancel;

  FrontCall(Links links, Call bare) {
    this.loop = links.loop;
    this.bare = bare;
    endpoint = links.endpoint(bare.endpoint());
    body = bare.body();
    cancelled = bare.isCancelled();
    bare.onCancel(this::onCancelled);
  }

  void serve(SharedCallHandler handler) {
    // The handler may have to wait for its turn.
    FrontSupport.hold(bare);
    loop.callbacks.serve(
        () -> handler.onCall(this),
        thrown -> {
          if (thrown != null) {
            failUnlessAnswered(thrown.toString());
          }
          FrontSupport.release(bare);
        });
  }

  /** Handles what its handler threw. Any thread. */
  void onThrown(Throwable thrown) {
    failUnlessAnswered(thrown.toString());
    Log.error("a call handler threw", thrown);
  }

  void failUnlessAnswered(String message) {
    if (!answered.getAndSet(true)) {
      loop.execute(() -> bare.fail(message));
    }
  }

  @Override
  public SharedEndpoint endpoint() {
    return endpoint;
  }

  @Override
  public MemorySegment body() {
    return body;
  }

  @Override
  public void reply(MemorySegment memory) {
    reply(List.of(memory));
  }

  @Override
  @SuppressWarnings("FutureReturnValueIgnored") // The caller learns of a failure.
  public void reply(List<MemorySegment> parts) {
    replyAsync(parts);
  }

  @Override
  public CompletableFuture<Void> replyAsync(MemorySegment memory) {
    return replyAsync(List.of(memory));
  }

  @Override
  public CompletableFuture<Void> replyAsync(List<MemorySegment> parts) {
    SharedEndpoint to = endpoint;
    Operation<Void> reply =
        Operation.ofVoid(loop, () -> "reply to " + to.remoteAddress(), this::startReply)
            .reading(parts);
    for (MemorySegment part : reply.memory) {
      Segments.requireShared(part, loop);
    }
    markAnswered();
    return reply.submit();
  }

  private long startReply(Operation<Void> operation) {
    try {
      return operation.memory.size() == 1
          ? bare.reply(operation.segment(), operation)
          : bare.reply(operation.memory, operation);
    } catch (RuntimeException thrown) {
      // Nobody can answer any more, and the caller must not wait for ever.
      bare.fail(thrown.toString());
      throw thrown;
    }
  }

  @Override
  public void fail(String message) {
    fail(0, message);
  }

  @Override
  public void fail(int errorCode, String message) {
    Objects.requireNonNull(message, "message");
    markAnswered();
    loop.execute(() -> bare.fail(errorCode, message));
  }

  @Override
  public boolean isCancelled() {
    return cancelled;
  }

  @Override
  public void onCancel(Runnable callback) {
    Objects.requireNonNull(callback, "callback");
    loop.execute(() -> {
      onCancel = callback;
      tellIfCancelled();
    });
  }

  private void onCancelled() {
    cancelled = true;
    tellIfCancelled();
  }

  private void tellIfCancelled() {
    if (cancelled && onCancel != null) {
      Runnable callback = onCancel;
      loop.dispatcher.deliver(() -> loop.callbacks.run("a cancel callback", callback));
      onCancel = null;
    }
  }

  private void markAnswered() {
    if (answered.getAndSet(true)) {
      throw new IllegalStateException("the call was answered before");
    }
  }
}
