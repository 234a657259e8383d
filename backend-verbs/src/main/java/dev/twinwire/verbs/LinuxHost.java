package dev.twinwire.verbs;

import dev.twinwire.spi.Host;
import dev.twinwire.spi.Mapping;
import dev.twinwire.spi.TransportException;
import dev.twinwire.spi.Waiter;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;

/** The system host, with pages straight from the kernel and the real pin limit. */
final class LinuxHost implements Host {
  private static final long MAP_FAILED = -1;

  private final Host system = Host.system();
  private final int pageBytes = CFunction.GETPAGESIZE.call().number("read the page size");

  @Override
  public long nanoTime() {
    return System.nanoTime();
  }

  @Override
  public int pageBytes() {
    return pageBytes;
  }

  @Override
  public long pinLimitBytes() {
    return PinLimit.bytes();
  }

  @Override
  @SuppressWarnings({
    "MustBeClosedChecker",
    "restricted"
  }) // The mapping owns the arena and the pages.
  public Mapping map(long bytes) {
    Result.requireRange("a mapping's size", bytes, 1, Long.MAX_VALUE);
    Result mapped =
        CFunction.MMAP.call(
            0, bytes, Abi.PROT_READ | Abi.PROT_WRITE, Abi.MAP_PRIVATE | Abi.MAP_ANONYMOUS, -1, 0);
    if (mapped.value() == MAP_FAILED) {
      throw new TransportException(
          TransportException.Reason.NO_RESOURCES,
          "cannot map " + bytes + " bytes: " + Result.describe(mapped.errno()));
    }
    Arena arena = Arena.ofShared();
    return new Pages(
        arena,
        MemorySegment.ofAddress(mapped.value())
            .reinterpret(
                bytes,
                arena,
                _ -> CFunction.MUNMAP.call(mapped.value(), bytes).check("unmap pages")));
  }

  @Override
  public Thread startThread(String name, Runnable body) {
    return system.startThread(name, body);
  }

  @Override
  public Thread startTask(String name, Runnable body) {
    return system.startTask(name, body);
  }

  @Override
  public void offload(Runnable work) {
    system.offload(work);
  }

  @Override
  public void park(long timeoutNanos, Waiter waiter) {
    system.park(timeoutNanos, waiter);
  }

  @Override
  public void unpark(Thread thread) {
    system.unpark(thread);
  }

  @Override
  public long spinNanos() {
    return system.spinNanos();
  }

  @Override
  public long newIncarnation() {
    return system.newIncarnation();
  }

  private record Pages(Arena arena, MemorySegment segment) implements Mapping {
    @Override
    public synchronized void close() {
      if (arena.scope().isAlive()) {
        arena.close();
      }
    }
  }
}
