package dev.twinwire.core.stats;

/** The library's log. The logger is looked up only when there is something to say. */
public final class Log {
  private Log() {}

  public static void info(String message) {
    logger().log(System.Logger.Level.INFO, message);
  }

  public static void error(String message, Throwable cause) {
    logger().log(System.Logger.Level.ERROR, message, cause);
  }

  private static System.Logger logger() {
    return System.getLogger("dev.twinwire");
  }
}
