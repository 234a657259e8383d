package dev.twinwire.core.front;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.twinwire.RequestFailedException;
import dev.twinwire.Settings;
import dev.twinwire.SharedEndpoint;
import dev.twinwire.SharedListener;
import dev.twinwire.SharedWorker;
import dev.twinwire.Status;
import dev.twinwire.Twinwire;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.charset.StandardCharsets;
import java.util.SplittableRandom;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;

/** Two connected shared workers. It waits only through the host, so it suits any backend. */
final class Pair implements AutoCloseable {
  /** Longer than the eager limit, so that its send waits for the receive. */
  static final int LARGE = 100_000;

  interface Program {
    void run(Pair pair) throws Exception;
  }

  /** Runs programs on one backend. */
  interface Runner {
    void run(Settings settings, Program program) throws Exception;
  }

  record Fork<T>(Thread thread, CompletableFuture<T> result) {}

  final Twinwire twinwire;
  final SharedWorker server;
  final SharedWorker client;
  final SharedListener listener;
  final SharedEndpoint toServer;
  final SharedEndpoint toClient;
  private final Consumer<BooleanSupplier> waiting;

  Pair(Twinwire twinwire, Consumer<BooleanSupplier> waiting) throws InterruptedException {
    this.twinwire = twinwire;
    this.waiting = waiting;
    server = twinwire.newSharedWorker();
    client = twinwire.newSharedWorker();
    listener = server.listen(0);
    toServer = client.connect(listener.address());
    toClient = listener.accept();
  }

  void until(BooleanSupplier condition) {
    waiting.accept(condition);
  }

  <T> Fork<T> fork(Callable<T> body) {
    CompletableFuture<T> result = new HostFuture<>(twinwire.host(), null, () -> "a forked thread");
    Runnable task =
        () -> {
          try {
            result.complete(body.call());
          } catch (Exception | AssertionError e) {
            result.completeExceptionally(e);
          }
        };
    return new Fork<>(twinwire.host().startThread("fork", task), result);
  }

  void interrupt(Fork<?> fork) {
    fork.thread().interrupt();
    twinwire.host().unpark(fork.thread());
  }

  boolean isParked(Fork<?> fork) {
    Thread.State state = fork.thread().getState();
    return state == Thread.State.WAITING || state == Thread.State.TIMED_WAITING;
  }

  static MemorySegment bytes(int length) {
    return MemorySegment.ofArray(new byte[length]);
  }

  static MemorySegment random(int length) {
    byte[] content = new byte[length];
    new SplittableRandom(length).nextBytes(content);
    return MemorySegment.ofArray(content);
  }

  static MemorySegment text(String text) {
    return MemorySegment.ofArray(text.getBytes(StandardCharsets.UTF_8));
  }

  static String text(MemorySegment memory) {
    return new String(memory.toArray(ValueLayout.JAVA_BYTE), StandardCharsets.UTF_8);
  }

  static void assertSame(MemorySegment actual, MemorySegment expected) {
    assertThat(actual.mismatch(expected)).as("first byte that differs").isEqualTo(-1);
  }

  /** Returns the failure of a request that must fail. */
  static RequestFailedException failure(ThrowingCallable call) {
    Throwable thrown = catchThrowable(call);
    for (Throwable cause = thrown; cause != null; cause = cause.getCause()) {
      if (cause instanceof RequestFailedException failed) {
        return failed;
      }
    }
    throw new AssertionError("expected a request to fail", thrown);
  }

  static Status status(CompletableFuture<?> failing) {
    return failure(failing::join).status();
  }

  @Override
  public void close() {
    twinwire.close();
  }
}
