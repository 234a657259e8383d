package dev.twinwire.netty;

import io.netty.channel.EventLoop;
import io.netty.util.concurrent.Future;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;

/**
 * Holds back a close, or a shutdown of the output, while the peer is taking the flushed writes.
 *
 * <p>A socket copies such writes into the kernel at once. Here they may be borrowed, and failing
 * them would lose what {@code writeAndFlush(message); close()} delivers on every other transport.
 */
final class Linger {
  private static final long STALL_NANOS = TimeUnit.SECONDS.toNanos(1);
  private static final long TICK_MILLIS = 100;

  private final Outbound outbound;
  private final List<Runnable> actions = new ArrayList<>();
  private final Future<?> ticker;
  private final long stallNanos;
  private final long limitNanos;
  private final long startNanos = System.nanoTime();
  private long checkedAtNanos = startNanos;
  private long stalledNanos;
  private long sentBytes;

  /** With a positive {@code SO_LINGER} it waits that long, whether the peer reads or not. */
  Linger(Outbound outbound, int soLinger, EventLoop eventLoop, Registration registration) {
    this.outbound = outbound;
    limitNanos =
        soLinger > 0
            ? TimeUnit.SECONDS.toNanos(soLinger)
            : registration.loop().settings().closeTimeout().toNanos();
    stallNanos = soLinger > 0 ? limitNanos : STALL_NANOS;
    ticker =
        eventLoop.scheduleWithFixedDelay(
            registration::signal, TICK_MILLIS, TICK_MILLIS, TimeUnit.MILLISECONDS);
    registration.signal();
  }

  void then(Runnable action) {
    actions.add(action);
  }

  boolean isOver() {
    long now = System.nanoTime();
    long sent = outbound.buffer().pipe().sentBytes();
    // The peer is not to blame for a pause of this loop.
    long waited = Math.min(now - checkedAtNanos, TimeUnit.MILLISECONDS.toNanos(2 * TICK_MILLIS));
    stalledNanos = sent == sentBytes ? stalledNanos + waited : 0;
    sentBytes = sent;
    checkedAtNanos = now;
    return !outbound.isBusy() || stalledNanos > stallNanos || now - startNanos > limitNanos;
  }

  void finish() {
    ticker.cancel(false);
    actions.forEach(Runnable::run);
  }
}
