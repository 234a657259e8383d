package dev.twinwire.memory.client;

import dev.twinwire.spi.Host;
import dev.twinwire.spi.Waiter;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutionException;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Waits for a space's worker from any thread. A shared worker refuses to be waited for in another's
 * callback, lest the two wait for each other. A space's own waits for nobody, so here it is safe.
 */
final class Aside {
  private static final Waiter WAITER = () -> "the worker of a space";

  private Aside() {}

  /** Makes a blocking call on a thread of its own, and waits for it even if interrupted. */
  static <T extends @Nullable Object> T call(Host host, Supplier<T> call) {
    CompletableFuture<T> result =
        CompletableFuture.supplyAsync(call, task -> host.startTask("twinwire-space", task));
    unparkAtEnd(host, result);
    boolean interrupted = false;
    while (!result.isDone()) {
      interrupted |= Thread.interrupted();
      host.park(Host.UNLIMITED, WAITER);
    }
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
    try {
      return result.join();
    } catch (CompletionException e) {
      throw e.getCause() instanceof RuntimeException cause ? cause : e;
    }
  }

  static void run(Host host, Runnable call) {
    call(
        host,
        () -> {
          call.run();
          return true;
        });
  }

  static <T> T get(Host host, CompletableFuture<T> request)
      throws InterruptedException, ExecutionException {
    try {
      // This spins first, which a short request is the faster for.
      return request.get();
    } catch (IllegalStateException inCallback) {
      unparkAtEnd(host, request);
      while (!request.isDone()) {
        if (Thread.interrupted()) {
          throw new InterruptedException();
        }
        host.park(Host.UNLIMITED, WAITER);
      }
      return request.get();
    }
  }

  private static void unparkAtEnd(Host host, CompletableFuture<?> future) {
    Thread waiting = Thread.currentThread();
    var _ = future.whenComplete((_, _) -> host.unpark(waiting));
  }
}
