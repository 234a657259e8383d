package dev.twinwire.shm;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.util.Locale;

/**
 * Calls the C library, for one thread at a time. A call that fails returns its error number,
 * negated.
 *
 * <p>On the platforms that {@link Prerequisites} admits, each argument travels in a register of its
 * own, so one handle serves every function.
 */
final class Libc {
  /** The functions in use, each under its own name in capitals. */
  @SuppressWarnings("ImmutableEnumChecker") // A symbol's address never changes.
  enum Function {
    ACCEPT4,
    BIND,
    CLOSE,
    CONNECT,
    EPOLL_CREATE1,
    EPOLL_CTL,
    EPOLL_WAIT,
    EVENTFD,
    EVENTFD_READ,
    EVENTFD_WRITE,
    FALLOCATE,
    FCNTL,
    FTRUNCATE,
    GETEUID,
    GETSOCKNAME,
    GETSOCKOPT,
    LISTEN,
    LSEEK,
    MADVISE,
    MEMFD_CREATE,
    MMAP,
    MUNMAP,
    POLL,
    RECV,
    RECVMSG,
    SEND,
    SENDMSG,
    SHUTDOWN,
    SOCKET,
    STRERROR;

    private final MemorySegment address =
        Linker.nativeLinker().defaultLookup().find(symbol()).orElse(MemorySegment.NULL);

    String symbol() {
      return name().toLowerCase(Locale.ROOT);
    }

    boolean isPresent() {
      return address.address() != 0;
    }
  }

  static final int EINTR = 4;
  static final int EAGAIN = 11;
  static final int ENOMEM = 12;
  static final int EINVAL = 22;
  static final int EMFILE = 24;
  static final int EFBIG = 27;
  static final int ENOSPC = 28;
  static final int EADDRINUSE = 98;
  static final int ETOOMANYREFS = 109;
  static final int ECONNREFUSED = 111;

  /** The flags of sockets and event descriptors: non-blocking, and closed by an exec. */
  static final int NONBLOCK_CLOEXEC = 0x800 | 0x80000;

  private static final int SCRATCH_BYTES = 512;
  private static final MemoryLayout CALL_STATE = Linker.Option.captureStateLayout();
  private static final long ERRNO =
      CALL_STATE.byteOffset(MemoryLayout.PathElement.groupElement("errno"));

  @SuppressWarnings("restricted") // Calling C is this class's job.
  private static final MethodHandle HANDLE =
      Linker.nativeLinker()
          .downcallHandle(
              FunctionDescriptor.of(
                  JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG),
              Linker.Option.captureCallState("errno"));

  @SuppressWarnings("restricted") // The same.
  private static final MethodHandle WITHOUT_ERRNO =
      Linker.nativeLinker()
          .downcallHandle(
              FunctionDescriptor.of(JAVA_INT, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG));

  private final MemorySegment state;
  private final MemorySegment scratch;

  Libc(Arena arena) {
    state = arena.allocate(CALL_STATE);
    scratch = arena.allocate(SCRATCH_BYTES, Long.BYTES);
  }

  /** Returns memory for the arguments and results of one call. */
  MemorySegment scratch() {
    return scratch;
  }

  /** Calls a function that returns an int; pass 0 for arguments that it does not have. */
  int call(Function function, long a, long b, long c, long d) {
    return call(function, a, b, c, d, 0);
  }

  int call(Function function, long a, long b, long c, long d, long e) {
    int result = (int) invoke(function, a, b, c, d, e);
    return result == -1 ? -state.get(JAVA_INT, ERRNO) : result;
  }

  /**
   * Calls a function without allocating, as capturing the error number would. A failure gives -1.
   */
  static int callQuietly(Function function, long a, long b, long c, long d) {
    try {
      return (int) WITHOUT_ERRNO.invokeExact(function.address, a, b, c, d);
    } catch (Throwable e) {
      throw unchecked(e);
    }
  }

  /** Calls a function that returns a long or a pointer. */
  long callLong(Function function, long a, long b, long c, long d, long e) {
    long result = invoke(function, a, b, c, d, e);
    return result == -1 ? -state.get(JAVA_INT, ERRNO) : result;
  }

  void close(int descriptor) {
    call(Function.CLOSE, descriptor, 0, 0, 0);
  }

  /** Returns the result of a call, unless it is an error. */
  int check(int result, String action) throws IOException {
    if (result < 0) {
      throw failure(action, -result);
    }
    return result;
  }

  @SuppressWarnings("restricted") // The C library's texts end with a zero.
  IOException failure(String action, int errno) {
    String text =
        MemorySegment.ofAddress(callLong(Function.STRERROR, errno, 0, 0, 0, 0))
            .reinterpret(Integer.MAX_VALUE)
            .getString(0);
    String advice =
        switch (errno) {
          case EMFILE, ETOOMANYREFS -> "; raise 'ulimit -n'";
          case EFBIG -> "; raise 'ulimit -f'";
          case ENOMEM, ENOSPC -> "; free some memory, or raise its limit or vm.max_map_count";
          default -> "";
        };
    return new IOException("cannot " + action + ": " + text + advice);
  }

  /** Only {@code mmap} has a sixth argument, its offset. */
  private long invoke(Function function, long a, long b, long c, long d, long e) {
    try {
      return (long) HANDLE.invokeExact(function.address, state, a, b, c, d, e, 0L);
    } catch (Throwable thrown) {
      throw unchecked(thrown);
    }
  }

  private static RuntimeException unchecked(Throwable e) {
    if (e instanceof Error error) {
      throw error;
    }
    return e instanceof RuntimeException runtime ? runtime : new IllegalStateException(e);
  }
}
