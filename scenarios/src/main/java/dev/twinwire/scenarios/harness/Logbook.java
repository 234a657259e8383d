package dev.twinwire.scenarios.harness;

import java.util.Arrays;
import java.util.function.Consumer;
import java.util.logging.Handler;
import java.util.logging.LogRecord;
import java.util.logging.Logger;

/**
 * Takes the library's log off the console while it is open. Runs provoke warnings on purpose, and
 * those belong in the report of a failure.
 */
public final class Logbook extends Handler implements AutoCloseable {
  private final Logger logger = Logger.getLogger("dev.twinwire");
  private final Consumer<LogRecord> reader;

  /** Opens a logbook whose reader is given each entry, on the thread that logs it. */
  public Logbook(Consumer<LogRecord> reader) {
    this.reader = reader;
    synchronized (logger) {
      logger.addHandler(this);
      logger.setUseParentHandlers(false);
    }
  }

  @Override
  public void publish(LogRecord entry) {
    reader.accept(entry);
  }

  @Override
  public void flush() {}

  @Override
  public void close() {
    synchronized (logger) {
      logger.removeHandler(this);
      logger.setUseParentHandlers(
          Arrays.stream(logger.getHandlers()).noneMatch(Logbook::isLogbook));
    }
  }

  /** By name, since the drills load a second copy of this class. */
  private static boolean isLogbook(Handler handler) {
    return handler.getClass().getName().equals(Logbook.class.getName());
  }
}
