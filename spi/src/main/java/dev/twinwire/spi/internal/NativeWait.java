package dev.twinwire.spi.internal;

import java.nio.channels.AsynchronousCloseException;
import java.nio.channels.spi.AbstractInterruptibleChannel;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.IntSupplier;

/**
 * Makes a blocking C call wait as a Java one does: an interrupt ends it, and leaves the flag set,
 * and a virtual thread gives up its carrier.
 */
public final class NativeWait {
  /** Has a thread only while a virtual one has waited in the last two seconds. */
  private final Executor standIn =
      new ThreadPoolExecutor(
          0,
          1,
          2,
          TimeUnit.SECONDS,
          new LinkedBlockingQueue<>(),
          Thread.ofPlatform().daemon().name("twinwire-wait").factory());

  private final IntSupplier call;
  private final Runnable wake;
  private Tripwire tripwire = new Tripwire();

  /** The second argument ends the current or next call, from any thread. */
  public NativeWait(IntSupplier call, Runnable wake) {
    this.call = call;
    this.wake = wake;
  }

  /** Makes the call, and returns its result. */
  public int run() {
    if (Thread.currentThread().isVirtual()) {
      return onStandIn();
    }
    if (!tripwire.isOpen()) {
      tripwire = new Tripwire();
    }
    return tripwire.guard();
  }

  private int onStandIn() {
    CompletableFuture<Integer> result = CompletableFuture.supplyAsync(call::getAsInt, standIn);
    try {
      return result.get();
    } catch (InterruptedException e) {
      wake.run();
      Thread.currentThread().interrupt();
      return result.join();
    } catch (ExecutionException e) {
      throw new IllegalStateException("the wait failed", e.getCause());
    }
  }

  /** The JDK's hook for interrupts: it closes a channel that its thread is blocked on. */
  private final class Tripwire extends AbstractInterruptibleChannel {
    int guard() {
      begin();
      try {
        return call.getAsInt();
      } finally {
        finish();
      }
    }

    private void finish() {
      try {
        end(true);
      } catch (AsynchronousCloseException interrupted) {
        // The thread's flag tells the caller.
      }
    }

    @Override
    protected void implCloseChannel() {
      wake.run();
    }
  }
}
