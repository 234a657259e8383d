package dev.twinwire.verbs;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.twinwire.spi.internal.CoarseClock;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.invoke.MethodHandle;

/** The coarse clock, with this module's right to call C. */
final class KernelClock extends CoarseClock {
  @SuppressWarnings("restricted") // It writes to the address that it is given, and never blocks.
  private static final MethodHandle GET_TIME =
      Linker.nativeLinker()
          .downcallHandle(
              Linker.nativeLinker().defaultLookup().findOrThrow("clock_gettime"),
              FunctionDescriptor.of(JAVA_INT, JAVA_INT, JAVA_LONG),
              Linker.Option.critical(false));

  @Override
  protected int getTime(int clock, long address) {
    try {
      return (int) GET_TIME.invokeExact(clock, address);
    } catch (Error e) {
      throw e;
    } catch (Throwable e) {
      throw new IllegalStateException(e);
    }
  }
}
