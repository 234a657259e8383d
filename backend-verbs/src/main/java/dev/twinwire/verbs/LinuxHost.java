package dev.twinwire.verbs;

import dev.twinwire.spi.Mapping;
import dev.twinwire.spi.TransportException;
import dev.twinwire.spi.internal.SystemHost;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Optional;
import java.util.function.LongSupplier;

/**
 * The system host, with pages straight from the kernel, its coarse clock and the real pin limit.
 */
final class LinuxHost extends SystemHost {
  private static final long MAP_FAILED = -1;

  private final int pageBytes = CFunction.GETPAGESIZE.call().number("read the page size");

  @Override
  public Optional<LongSupplier> newCoarseClock() {
    return Optional.of(new KernelClock());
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

  private record Pages(Arena arena, MemorySegment segment) implements Mapping {
    @Override
    public synchronized void close() {
      if (arena.scope().isAlive()) {
        arena.close();
      }
    }
  }
}
