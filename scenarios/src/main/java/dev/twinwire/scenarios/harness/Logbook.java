package dev.twinwire.scenarios.harness;

import java.util.ArrayList;
import java.util.List;
import java.util.logging.Handler;
import java.util.logging.Level;
import java.util.logging.LogRecord;
import java.util.logging.Logger;
import java.util.logging.SimpleFormatter;

/**
 * Takes the library's warnings off the console while a scenario runs. Scenarios provoke them on
 * purpose, and they belong in the report of a failure.
 */
final class Logbook extends Handler {
  private static final int MAX_LINES = 1_000;

  private final Logger logger = Logger.getLogger("dev.twinwire");
  private final boolean wasPassedOn = logger.getUseParentHandlers();
  private final List<String> lines = new ArrayList<>();

  void open() {
    logger.addHandler(this);
    logger.setUseParentHandlers(false);
  }

  synchronized List<String> lines() {
    return List.copyOf(lines);
  }

  @Override
  public synchronized void publish(LogRecord entry) {
    if (entry.getLevel().intValue() >= Level.WARNING.intValue() && lines.size() < MAX_LINES) {
      Throwable thrown = entry.getThrown();
      lines.add(new SimpleFormatter().formatMessage(entry) + (thrown == null ? "" : ": " + thrown));
    }
  }

  @Override
  public void flush() {}

  @Override
  public void close() {
    logger.removeHandler(this);
    logger.setUseParentHandlers(wasPassedOn);
  }
}
