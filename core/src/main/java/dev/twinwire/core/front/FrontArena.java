package dev.twinwire.core.front;

import dev.twinwire.Buffer;
import dev.twinwire.core.engine.FrontSupport;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;

/** A shared arena of pool buffers. */
final class FrontArena implements Arena {
  private static final long LARGEST_ALIGNMENT = 4096;

  private final ProgressLoop loop;
  private final AtomicBoolean closed = new AtomicBoolean();

  /** Allocates nothing; it lends its scope to the views that are handed out. */
  @SuppressWarnings("MustBeClosedChecker") // Closed with this arena.
  private final Arena lifetime = Arena.ofShared();

  /** Progress thread only. */
  private final List<FrontBuffer> buffers = new ArrayList<>();

  FrontArena(ProgressLoop loop) {
    this.loop = loop;
  }

  @Override
  public MemorySegment allocate(long bytes, long alignment) {
    if (bytes < 0) {
      throw new IllegalArgumentException("size must not be negative: " + bytes);
    }
    if (Long.bitCount(alignment) != 1 || alignment < 0 || alignment > LARGEST_ALIGNMENT) {
      throw new IllegalArgumentException(
          "alignment must be a power of two up to 4096, not " + alignment);
    }
    return loop.query("allocate", () -> take(bytes, alignment)).fill((byte) 0);
  }

  @SuppressWarnings("restricted")
  private MemorySegment take(long bytes, long alignment) {
    if (closed.get()) {
      throw new IllegalStateException("the arena is closed");
    }
    // The pool aligns a block to its size, up to a page.
    Buffer bare = loop.worker.allocate(Math.max(bytes, alignment));
    buffers.add(loop.buffers.add(new FrontBuffer(loop, bare, lifetime.scope())));
    return bare.segment().reinterpret(bytes, lifetime, null);
  }

  @Override
  public MemorySegment.Scope scope() {
    return lifetime.scope();
  }

  @Override
  public void close() {
    if (closed.getAndSet(true)) {
      throw new IllegalStateException("the arena was closed before");
    }
    try {
      endScope();
    } catch (IllegalStateException inUse) {
      closed.set(false);
      throw inUse;
    }
    loop.release(() -> {
      loop.buffers.forget(this);
      buffers.forEach(loop.buffers::release);
      buffers.clear();
    });
  }

  /** Ends the scope, or if a native call is using it, keeps the pages under it mapped. */
  void outliveWorker() {
    try {
      endScope();
    } catch (IllegalStateException inUse) {
      buffers.forEach(buffer -> FrontSupport.keepMapped(buffer.bare));
    }
  }

  private void endScope() {
    try {
      lifetime.close();
    } catch (IllegalStateException refused) {
      // The worker's close and the owner's may both get here; only a scope in use is an error.
      if (lifetime.scope().isAlive()) {
        throw refused;
      }
    }
  }
}
