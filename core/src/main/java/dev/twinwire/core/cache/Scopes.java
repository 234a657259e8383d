package dev.twinwire.core.cache;

import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;

/** Tells memory whose end a scope announces from memory whose end nobody sees. */
public final class Scopes {
  /** Stands for all raw memory. */
  static final MemorySegment.Scope RAW = MemorySegment.NULL.scope();

  /** A byte buffer's scope stays alive after its cleaner has run. Only its class gives it away. */
  private static final Class<?> BUFFER_SCOPE =
      MemorySegment.ofBuffer(ByteBuffer.allocateDirect(0)).scope().getClass();

  private Scopes() {}

  /** Returns the scope that a native segment is cached under. */
  static MemorySegment.Scope of(MemorySegment memory) {
    return isRaw(memory) ? RAW : memory.scope();
  }

  /** Returns whether a native segment is a raw address or a view of a direct byte buffer. */
  public static boolean isRaw(MemorySegment memory) {
    Class<?> kind = memory.scope().getClass();
    return kind == RAW.getClass() || kind == BUFFER_SCOPE;
  }
}
