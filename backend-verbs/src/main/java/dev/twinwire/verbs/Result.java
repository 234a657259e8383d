package dev.twinwire.verbs;

import dev.twinwire.spi.TransportException;
import dev.twinwire.spi.TransportException.Reason;

/**
 * What a C function returned.
 *
 * @param value the return register, of which only 32 bits count if the function returns an int
 * @param errno meaningful only if the value says that the call failed
 */
record Result(long value, int errno) {
  /**
   * Returns 0 or the error number. Verbs return it, some negated; others return -1 and set errno.
   */
  int error() {
    int status = (int) value;
    return status == -1 && errno != 0 ? errno : Math.abs(status);
  }

  /** Throws unless a function that returns a status succeeded. */
  void check(String action) {
    if (error() != 0) {
      throw failure(action, error());
    }
  }

  /** Like {@link #check}, but what went away with a removed device counts as destroyed. */
  void checkDestroyed(String what) {
    if (error() != Abi.EIO && error() != Abi.ENODEV) {
      check("destroy " + what);
    }
  }

  /** Returns the pointer from a function that fails with null. */
  long pointer(String action) {
    if (value == 0) {
      throw failure(action, errno);
    }
    return value;
  }

  /** Returns the int from a function that fails with -1. */
  int number(String action) {
    if ((int) value < 0) {
      throw failure(action, errno);
    }
    return (int) value;
  }

  static TransportException failure(String action, int errno) {
    String advice =
        switch (errno) {
          case Abi.ENOMEM, Abi.EPERM ->
              "; regions and queues count as locked memory, see 'ulimit -l'";
          case Abi.EMFILE -> "; raise 'ulimit -n'";
          default -> "";
        };
    return new TransportException(
        reason(errno), "cannot " + action + ": " + describe(errno) + advice);
  }

  static TransportException invalid(String message) {
    return new TransportException(Reason.INVALID, message);
  }

  static void requireRange(String name, long value, long min, long max) {
    if (value < min || value > max) {
      throw invalid(name + " must be " + min + " to " + max + ", not " + value);
    }
  }

  static String describe(int errno) {
    return Memory.getString(CFunction.STRERROR.call(errno).value()) + " (errno " + errno + ")";
  }

  private static Reason reason(int errno) {
    return switch (errno) {
      case Abi.ENOMEM, Abi.ENOSPC, Abi.EMFILE, Abi.ENFILE -> Reason.NO_RESOURCES;
      case Abi.EINVAL -> Reason.INVALID;
      case Abi.EFAULT -> Reason.BAD_MEMORY;
      case Abi.EBUSY -> Reason.BUSY;
      case Abi.EADDRINUSE -> Reason.ADDRESS_IN_USE;
      case Abi.ENODEV, Abi.EADDRNOTAVAIL -> Reason.UNAVAILABLE;
      default -> Reason.OTHER;
    };
  }
}
