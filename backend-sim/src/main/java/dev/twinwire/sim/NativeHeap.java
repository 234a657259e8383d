package dev.twinwire.sim;

import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.MethodHandle;

/**
 * The C heap. An arena would not do: pinned pages must outlive their scope, be freed by any thread
 * without a JVM-wide handshake, and cost nothing until they are touched.
 */
@SuppressWarnings("restricted")
final class NativeHeap {
  private static final MethodHandle CALLOC =
      bind(
          "calloc",
          FunctionDescriptor.of(
              ValueLayout.JAVA_LONG, ValueLayout.JAVA_LONG, ValueLayout.JAVA_LONG));
  private static final MethodHandle FREE =
      bind("free", FunctionDescriptor.ofVoid(ValueLayout.JAVA_LONG));

  private NativeHeap() {}

  private static MethodHandle bind(String name, FunctionDescriptor descriptor) {
    Linker linker = Linker.nativeLinker();
    return linker.downcallHandle(linker.defaultLookup().findOrThrow(name), descriptor);
  }

  /** Returns the address of zeroed memory, or 0. */
  static long allocate(long bytes) {
    try {
      return (long) CALLOC.invokeExact(1L, bytes);
    } catch (Throwable e) {
      throw new IllegalStateException("calloc failed", e);
    }
  }

  static void free(long address) {
    try {
      FREE.invokeExact(address);
    } catch (Throwable e) {
      throw new IllegalStateException("free failed", e);
    }
  }

  /** Returns a view that no scope or thread restricts. */
  static MemorySegment view(long address, long bytes) {
    return MemorySegment.ofAddress(address).reinterpret(bytes);
  }

  /** Returns a view that ends with the arena. */
  static MemorySegment view(long address, long bytes, Arena arena) {
    return MemorySegment.ofAddress(address).reinterpret(bytes, arena, null);
  }

  /** Returns a view that ends with the scope. */
  static MemorySegment view(long address, long bytes, MemorySegment.Scope scope) {
    return view(address, bytes, new Borrowed(scope));
  }

  private record Borrowed(MemorySegment.Scope scope) implements Arena {
    @Override
    public MemorySegment allocate(long byteSize, long byteAlignment) {
      throw new UnsupportedOperationException("only lends its scope");
    }

    @Override
    public void close() {
      throw new UnsupportedOperationException("only lends its scope");
    }
  }
}
