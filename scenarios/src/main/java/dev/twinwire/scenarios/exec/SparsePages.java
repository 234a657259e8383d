package dev.twinwire.scenarios.exec;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;

/**
 * Gigabytes of addresses over a few megabytes of memory. The start has pages of its own, and so has
 * each side of every multiple of 2 GiB, where a position that is cut to 32 bits goes wrong. All
 * that lies between shows one stretch of pages again and again.
 *
 * <pre>
 *   addresses  | start | stretch, stretch, ... | at 2 GiB | stretch, ... | at 4 GiB | ...
 *   backing    | start | stretch | at 2 GiB | at 4 GiB | ...
 * </pre>
 *
 * So the first bytes of the addresses cover the first bytes of the backing, and a faithful copy
 * from one such memory to another leaves their backings equal.
 */
@SuppressWarnings("restricted")
final class SparsePages {
  /** The start, and each side of a boundary. */
  static final int OWN_BYTES = 1 << 20;

  /** No power of two is a multiple of it. */
  private static final int STRETCH_BYTES = 65 << 16;

  private static final long BOUNDARY = 1L << 31;

  private static final int READ_WRITE = 3;
  private static final int SHARED = 0x1;
  private static final int FIXED = 0x10;
  private static final int POPULATE = 22;

  private SparsePages() {}

  /** Returns how many bytes of the backing the first addresses cover. */
  static int covered(long length) {
    long head = OWN_BYTES + STRETCH_BYTES;
    long covered = Math.min(length, head);
    for (long from = BOUNDARY - OWN_BYTES; from < length; from += BOUNDARY) {
      covered += Math.min(length - from, 2L * OWN_BYTES);
    }
    return (int) covered;
  }

  /** Returns whether a range lies within pages of its own. */
  static boolean isOwn(long offset, long length) {
    return (offset + OWN_BYTES) % BOUNDARY + length <= 2L * OWN_BYTES;
  }

  /** Makes all pages present at once, which is far quicker than a fault for each. Optional. */
  static void populate(MemorySegment memory) {
    invoke(Libc.MADVISE, memory.address(), memory.byteSize(), POPULATE);
  }

  @SuppressWarnings("MustBeClosedChecker") // The pages own the arena.
  static Pages map(long bytes) {
    Inapplicable.unless(System.getProperty("os.name").equals("Linux"), "sparse memory needs Linux");
    // The rest of the last pages of its own are the guard bytes.
    long span = Math.ceilDiv(bytes + 1, OWN_BYTES) * OWN_BYTES;
    int backingBytes = covered(span);
    Arena arena = Arena.ofConfined();
    int file = (int) call(Libc.MEMFD_CREATE, arena.allocateFrom("twinwire-sparse"), 0);
    try {
      call(Libc.FTRUNCATE, file, (long) backingBytes);
      MemorySegment all = reserve(span, file, arena);
      for (long at = 0; at < span; ) {
        long inGap = (at + OWN_BYTES) % BOUNDARY;
        boolean own = inGap < 2 * OWN_BYTES;
        long gapLeft = BOUNDARY - inGap;
        long length = Math.min(span - at, own ? OWN_BYTES : Math.min(STRETCH_BYTES, gapLeft));
        long offset = own ? covered(at) : OWN_BYTES;
        call(Libc.MMAP, all.address() + at, length, READ_WRITE, SHARED | FIXED, file, offset);
        at += length;
      }
      return new Pages(
          all.asSlice(0, bytes), reserve(backingBytes, file, arena), Pages.always(arena::close));
    } catch (Inapplicable e) {
      arena.close();
      throw e;
    } finally {
      call(Libc.CLOSE, file);
    }
  }

  private static MemorySegment reserve(long bytes, int file, Arena arena) {
    long address = call(Libc.MMAP, 0L, bytes, READ_WRITE, SHARED, file, 0L);
    return MemorySegment.ofAddress(address)
        .reinterpret(bytes, arena, _ -> call(Libc.MUNMAP, address, bytes));
  }

  private static long call(MethodHandle function, Object... arguments) {
    long result = invoke(function, arguments);
    Inapplicable.unless(result != -1, "the host refuses to map this much sparse memory");
    return result;
  }

  private static long invoke(MethodHandle function, Object... arguments) {
    try {
      return ((Number) function.invokeWithArguments(arguments)).longValue();
    } catch (Throwable e) {
      throw new IllegalStateException(e);
    }
  }

  /** Bound when first used, so that other systems never look for these. */
  private static final class Libc {
    static final MethodHandle MEMFD_CREATE = bind("memfd_create", JAVA_INT, ADDRESS, JAVA_INT);
    static final MethodHandle FTRUNCATE = bind("ftruncate", JAVA_INT, JAVA_INT, JAVA_LONG);
    static final MethodHandle CLOSE = bind("close", JAVA_INT, JAVA_INT);
    static final MethodHandle MUNMAP = bind("munmap", JAVA_INT, JAVA_LONG, JAVA_LONG);
    static final MethodHandle MADVISE = bind("madvise", JAVA_INT, JAVA_LONG, JAVA_LONG, JAVA_INT);
    static final MethodHandle MMAP =
        bind("mmap", JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_INT, JAVA_INT, JAVA_INT, JAVA_LONG);

    private static MethodHandle bind(String name, MemoryLayout result, MemoryLayout... arguments) {
      Linker linker = Linker.nativeLinker();
      return linker.downcallHandle(
          linker.defaultLookup().findOrThrow(name), FunctionDescriptor.of(result, arguments));
    }
  }
}
