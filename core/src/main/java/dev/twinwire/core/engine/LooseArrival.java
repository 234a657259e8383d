package dev.twinwire.core.engine;

import dev.twinwire.AcceptHandler;
import dev.twinwire.Arrival;
import dev.twinwire.Worker;
import dev.twinwire.core.wire.Greeting;
import dev.twinwire.spi.DetachedRequest;
import java.net.InetSocketAddress;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * A connection between two workers. Whichever thread takes its request first must answer it.
 *
 * <p>{@code ConnectRequest.detach} and {@code Device.adopt} move the socket or the {@code rdma_cm}
 * id to the new worker, so the peer notices nothing. Redirecting the peer to a second port would
 * not work with older peers, nor through a firewall.
 */
final class LooseArrival implements Arrival {
  /** The name of the backend that it came over. */
  final String backend;

  /** When its listener gives up on it. */
  final long deadlineNanos;

  private final InetSocketAddress remoteAddress;
  private final AtomicReference<@Nullable DetachedRequest> request;

  LooseArrival(
      String backend,
      InetSocketAddress remoteAddress,
      DetachedRequest request,
      long deadlineNanos) {
    this.backend = backend;
    this.remoteAddress = remoteAddress;
    this.request = new AtomicReference<>(request);
    this.deadlineNanos = deadlineNanos;
  }

  @Override
  public InetSocketAddress remoteAddress() {
    return remoteAddress;
  }

  @Override
  public void handTo(Worker worker, AcceptHandler handler) {
    Objects.requireNonNull(handler, "handler");
    if (!(worker instanceof BareWorker target)) {
      throw new IllegalArgumentException(worker + " does not come from Twinwire.newWorker");
    }
    target.engine.errands.handOver(this, handler);
  }

  @Override
  public void reject() {
    DetachedRequest taken = take();
    if (taken != null) {
      taken.reject(Greeting.declined());
    }
  }

  /** Returns null to all but the first caller. */
  @Nullable DetachedRequest take() {
    return request.getAndSet(null);
  }

  boolean isTaken() {
    return request.get() == null;
  }

  @Override
  public String toString() {
    return "the connection from " + remoteAddress;
  }
}
