package dev.twinwire.core.stats;

import org.jspecify.annotations.Nullable;

/** The library's log. The logger is looked up only when there is something to say. */
public final class Log {
  private Log() {}

  public static void info(String message) {
    log(System.Logger.Level.INFO, message, null);
  }

  public static void warn(String message) {
    log(System.Logger.Level.WARNING, message, null);
  }

  public static void error(String message, Throwable cause) {
    log(System.Logger.Level.ERROR, message, cause);
  }

  private static void log(System.Logger.Level level, String message, @Nullable Throwable cause) {
    try {
      System.getLogger("dev.twinwire").log(level, message, cause);
    } catch (RuntimeException | Error expected) {
      // The logger is the application's, and there is nowhere else to say that it broke.
    }
  }
}
