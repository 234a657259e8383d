package dev.twinwire.cli.perf;

import dev.twinwire.Buffer;
import dev.twinwire.LimitException;
import dev.twinwire.SharedWorker;
import dev.twinwire.Worker;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.function.LongFunction;

/** The memory of one end, freed all at once. */
final class Storage implements AutoCloseable {
  private final LongFunction<Buffer> pool;
  private final List<Buffer> buffers = new ArrayList<>();

  private final Arena arena;

  @SuppressWarnings("MustBeClosedChecker") // The arena is closed with this object.
  Storage(Worker worker) {
    pool = worker::allocate;
    arena = Arena.ofConfined();
  }

  @SuppressWarnings("MustBeClosedChecker") // The arena is closed with this object.
  Storage(SharedWorker worker) {
    pool = worker::allocate;
    arena = Arena.ofShared();
  }

  /**
   * Returns memory whose pages have been touched, so that none is the kernel's shared zero page.
   */
  MemorySegment allocate(Plan.Memory kind, long bytes) {
    try {
      MemorySegment memory =
          switch (kind) {
            case POOL -> pooled(bytes);
            case ARENA -> arena.allocate(bytes, Long.BYTES);
            case DIRECT ->
                MemorySegment.ofBuffer(ByteBuffer.allocateDirect(Math.toIntExact(bytes)));
            case HEAP -> MemorySegment.ofArray(new byte[Math.toIntExact(bytes)]);
          };
      return memory.fill((byte) 1);
    } catch (LimitException | OutOfMemoryError e) {
      throw new PerfException(
          "no memory for messages of " + bytes + " bytes: " + e.getMessage(), e);
    }
  }

  private MemorySegment pooled(long bytes) {
    Buffer buffer = pool.apply(Math.max(1, bytes));
    buffers.add(buffer);
    return buffer.segment().asSlice(0, bytes);
  }

  /** Only when no request is pending. */
  @Override
  public void close() {
    buffers.forEach(Buffer::close);
    arena.close();
  }
}
