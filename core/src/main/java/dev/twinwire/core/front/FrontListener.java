package dev.twinwire.core.front;

import dev.twinwire.SharedEndpoint;
import dev.twinwire.SharedListener;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;

/** A view of a shared listener. */
final class FrontListener implements SharedListener {
  private final Doorway doorway;
  private final long timeoutNanos;

  FrontListener(Doorway doorway, long timeoutNanos) {
    this.doorway = doorway;
    this.timeoutNanos = timeoutNanos;
  }

  @Override
  public SharedListener withTimeout(Duration timeout) {
    return new FrontListener(doorway, Operation.toNanos(timeout));
  }

  @Override
  public InetSocketAddress address() {
    return doorway.address;
  }

  @Override
  public InetSocketAddress reachableAddress() {
    return doorway.reachableAddress;
  }

  @Override
  public SharedEndpoint accept() throws InterruptedException {
    return accepting().block();
  }

  @Override
  public CompletableFuture<SharedEndpoint> acceptAsync() {
    return accepting().async();
  }

  private Operation<SharedEndpoint> accepting() {
    return new Operation<SharedEndpoint>(
            doorway.loop,
            () -> "accept on " + address(),
            doorway::accept,
            _ -> {
              throw new AssertionError("an accept is no request of the worker");
            })
        .in(doorway.accepts)
        .within(timeoutNanos);
  }

  @Override
  public void pause() {
    change("pause a listener", doorway.listener::pause);
  }

  @Override
  public void resume() {
    change("resume a listener", doorway.listener::resume);
  }

  private void change(String subject, Runnable change) {
    if (!Callbacks.mayWait() && !doorway.loop.isProgressThread()) {
      // The handler of a listener for several workers runs on any of them, and may not wait.
      doorway.loop.execute(change);
      return;
    }
    doorway.loop.query(
        subject,
        () -> {
          change.run();
          return true;
        },
        () -> false);
  }

  @Override
  public void close() {
    Operation.submitClosing(doorway.loop, () -> "close of " + address(), doorway::close)
        .awaitUnlessInCallback();
  }
}
