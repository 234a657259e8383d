package dev.twinwire.spi.internal;

import dev.twinwire.spi.Host;
import dev.twinwire.spi.Mapping;
import dev.twinwire.spi.TransportException;
import dev.twinwire.spi.Waiter;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.security.SecureRandom;
import java.util.concurrent.Executor;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/** The host as plain Java offers it. */
public class SystemHost implements Host {
  private static final int PAGE_BYTES = 4096;
  private static final long SPIN_NANOS = 50_000;

  /**
   * Platform threads, since an application may keep every carrier busy. Each ends when it is idle.
   */
  private final Executor helpers =
      new ThreadPoolExecutor(
          0,
          Integer.MAX_VALUE,
          1,
          TimeUnit.SECONDS,
          new SynchronousQueue<>(),
          Thread.ofPlatform().name("twinwire-allocator").daemon().factory());

  public SystemHost() {}

  @Override
  public long nanoTime() {
    return System.nanoTime();
  }

  @Override
  public int pageBytes() {
    return PAGE_BYTES;
  }

  @Override
  public long pinLimitBytes() {
    return UNLIMITED;
  }

  @Override
  @SuppressWarnings("MustBeClosedChecker") // The mapping owns the arena.
  public Mapping map(long bytes) {
    Arena arena = Arena.ofShared();
    try {
      return new ArenaMapping(arena, arena.allocate(bytes, PAGE_BYTES));
    } catch (OutOfMemoryError e) {
      arena.close();
      throw new TransportException(
          TransportException.Reason.NO_RESOURCES, "cannot map " + bytes + " bytes", e);
    }
  }

  @Override
  public Thread startThread(String name, Runnable body) {
    return Thread.ofPlatform().name(name).daemon().start(body);
  }

  @Override
  public Thread startTask(String name, Runnable body) {
    return Thread.ofVirtual().name(name).start(body);
  }

  @Override
  public void offload(Runnable work) {
    helpers.execute(work);
  }

  @Override
  public void park(long timeoutNanos, Waiter waiter) {
    if (timeoutNanos == UNLIMITED) {
      LockSupport.park(waiter);
    } else {
      LockSupport.parkNanos(waiter, timeoutNanos);
    }
  }

  @Override
  public void unpark(Thread thread) {
    LockSupport.unpark(thread);
  }

  @Override
  public long spinNanos() {
    return Runtime.getRuntime().availableProcessors() > 1 ? SPIN_NANOS : 0;
  }

  @Override
  public long newIncarnation() {
    return new SecureRandom().nextLong() | 1;
  }

  private record ArenaMapping(Arena arena, MemorySegment segment) implements Mapping {
    @Override
    public void close() {
      if (arena.scope().isAlive()) {
        arena.close();
      }
    }
  }
}
