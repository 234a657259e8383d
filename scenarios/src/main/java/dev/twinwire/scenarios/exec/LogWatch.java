package dev.twinwire.scenarios.exec;

import dev.twinwire.spi.TransportException;
import java.util.Arrays;
import java.util.logging.Handler;
import java.util.logging.Level;
import java.util.logging.LogRecord;
import java.util.logging.Logger;
import java.util.logging.SimpleFormatter;

/** Turns the errors that the library logs on this thread into failures, and hides the rest. */
final class LogWatch extends Handler implements AutoCloseable {
  private final Logger logger = Logger.getLogger("dev.twinwire");
  private final Thread thread = Thread.currentThread();
  private final Journal journal;

  LogWatch(Journal journal) {
    this.journal = journal;
    synchronized (logger) {
      logger.addHandler(this);
      logger.setUseParentHandlers(false);
    }
  }

  @Override
  public void publish(LogRecord entry) {
    Throwable thrown = entry.getThrown();
    if (!Thread.currentThread().equals(thread) || thrown instanceof Scripted) {
      return;
    }
    boolean error = entry.getLevel().intValue() >= Level.SEVERE.intValue();
    if (thrown != null && (error || !(thrown instanceof TransportException))) {
      journal.fail("", thrown);
    } else if (error) {
      journal.failQuoting(
          Check.EXCEPTION, "", "logged: " + new SimpleFormatter().formatMessage(entry));
    }
  }

  @Override
  public void flush() {}

  @Override
  public void close() {
    synchronized (logger) {
      logger.removeHandler(this);
      logger.setUseParentHandlers(
          Arrays.stream(logger.getHandlers()).noneMatch(LogWatch.class::isInstance));
    }
  }
}
