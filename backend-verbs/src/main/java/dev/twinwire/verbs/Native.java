package dev.twinwire.verbs;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.util.Arrays;

/**
 * Calls C functions whose arguments are integers and pointers.
 *
 * <p>On the platforms that {@link Prerequisites} admits, each such argument travels in a register
 * of its own, and a function ignores the registers that it has no use for. So one handle serves
 * every function, which spares the start-up cost of linking some forty signatures. None is {@code
 * critical}: a software device does a whole transfer inside a post, and would hold up safepoints.
 */
final class Native {
  private static final int MAX_ARGUMENTS = 6;
  private static final MemoryLayout CALL_STATE = Linker.Option.captureStateLayout();
  private static final long ERRNO =
      CALL_STATE.byteOffset(MemoryLayout.PathElement.groupElement("errno"));
  private static final MethodHandle PLAIN = link(4);
  private static final MethodHandle WITH_ERRNO =
      link(MAX_ARGUMENTS, Linker.Option.captureCallState("errno"));

  private Native() {}

  /** Calls a function without allocating. Its {@code errno} is lost. */
  static int invoke(MemorySegment function, long a, long b, long c, long d) {
    try {
      return (int) (long) PLAIN.invokeExact(function, a, b, c, d);
    } catch (Throwable e) {
      throw unchecked(e);
    }
  }

  /** Calls a function off the fast path. */
  static Result call(MemorySegment function, long... arguments) {
    long[] a = Arrays.copyOf(arguments, MAX_ARGUMENTS);
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment state = arena.allocate(CALL_STATE);
      long value =
          (long) WITH_ERRNO.invokeExact(function, state, a[0], a[1], a[2], a[3], a[4], a[5]);
      return new Result(value, state.get(JAVA_INT, ERRNO));
    } catch (Throwable e) {
      throw unchecked(e);
    }
  }

  @SuppressWarnings("restricted") // Calling C is this module's job.
  private static MethodHandle link(int arguments, Linker.Option... options) {
    MemoryLayout[] layouts = new MemoryLayout[arguments];
    Arrays.fill(layouts, JAVA_LONG);
    return Linker.nativeLinker().downcallHandle(FunctionDescriptor.of(JAVA_LONG, layouts), options);
  }

  private static RuntimeException unchecked(Throwable e) {
    if (e instanceof Error error) {
      throw error;
    }
    return e instanceof RuntimeException runtime ? runtime : new IllegalStateException(e);
  }
}
