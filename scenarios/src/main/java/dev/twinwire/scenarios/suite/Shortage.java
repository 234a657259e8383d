package dev.twinwire.scenarios.suite;

import org.jspecify.annotations.Nullable;

/** Recognizes a JVM that was given too little memory, which is no verdict on what it checked. */
public final class Shortage {
  /** Causes may form a ring. */
  private static final int MOST_CAUSES = 64;

  private Shortage() {}

  /**
   * Returns the error behind a failure, if {@code -Xmx} set the limit that was met. An array or a
   * native allocation that no heap would allow is not one. Allocates nothing.
   */
  public static @Nullable OutOfMemoryError behind(Throwable failure) {
    Throwable cause = failure;
    for (int i = 0; cause != null && i < MOST_CAUSES; i++, cause = cause.getCause()) {
      if (cause instanceof OutOfMemoryError error && isOfHeapLimit(error)) {
        return error;
      }
    }
    return null;
  }

  private static boolean isOfHeapLimit(OutOfMemoryError error) {
    String message = String.valueOf(error.getMessage());
    return message.contains("heap space")
        || message.contains("GC overhead")
        || message.contains("direct buffer memory");
  }
}
