package dev.twinwire.core.front;

import dev.twinwire.Buffer;
import java.lang.foreign.MemorySegment;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/** A pool buffer that any thread may free. */
final class FrontBuffer implements Buffer {
  final Buffer bare;

  /** The scope under which an arena handed it out, if one did. */
  final MemorySegment.@Nullable Scope arenaScope;

  /** Its owner, and each waiting operation that uses it. Progress thread only. */
  int holders = 1;

  private final ProgressLoop loop;
  private final MemorySegment segment;
  private final AtomicBoolean freed = new AtomicBoolean();

  FrontBuffer(ProgressLoop loop, Buffer bare, MemorySegment.@Nullable Scope arenaScope) {
    this.loop = loop;
    this.bare = bare;
    this.arenaScope = arenaScope;
    segment = bare.segment();
  }

  @Override
  public MemorySegment segment() {
    return segment;
  }

  @Override
  public void close() {
    if (freed.getAndSet(true)) {
      throw new IllegalStateException("the buffer was freed before");
    }
    loop.release(() -> loop.buffers.release(this));
  }
}
