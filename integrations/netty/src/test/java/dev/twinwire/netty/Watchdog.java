package dev.twinwire.netty;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.netty.buffer.ByteBufAllocator;
import io.netty.util.ResourceLeakDetector;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.logging.Level;
import java.util.logging.LogRecord;
import java.util.logging.Logger;
import java.util.logging.StreamHandler;
import org.junit.jupiter.api.extension.AfterAllCallback;
import org.junit.jupiter.api.extension.BeforeAllCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/**
 * Fails a class in which anything logged an error, as a failed audit and Netty's leak reports do.
 */
final class Watchdog extends StreamHandler implements BeforeAllCallback, AfterAllCallback {
  private final Logger root = Logger.getLogger("");
  private final Logger suite = Logger.getLogger("dev.twinwire.netty");
  private final Logger leaks = Logger.getLogger(ResourceLeakDetector.class.getName());
  private final List<String> errors = new CopyOnWriteArrayList<>();

  @Override
  public void beforeAll(ExtensionContext context) {
    if (isOutermost(context)) {
      assertThat(ResourceLeakDetector.getLevel()).isEqualTo(ResourceLeakDetector.Level.PARANOID);
      suite.setLevel(Level.WARNING);
      root.addHandler(this);
      leaks.addHandler(this);
      leaks.setUseParentHandlers(false);
    }
  }

  @Override
  public void publish(LogRecord record) {
    if (record.getLevel().equals(Level.SEVERE)) {
      errors.add(record.getMessage() + " " + record.getThrown());
    }
  }

  @Override
  public void afterAll(ExtensionContext context) {
    if (!isOutermost(context)) {
      return;
    }
    try {
      // The detector has had its chance once it reports a buffer that was dropped on purpose.
      String canary = UUID.randomUUID().toString();
      ByteBufAllocator.DEFAULT.heapBuffer(1).touch(canary);
      await()
          .pollInterval(Duration.ofMillis(50))
          .until(() -> {
            ByteBufAllocator.DEFAULT.heapBuffer(1).release();
            System.gc();
            return errors.removeIf(error -> error.contains(canary));
          });
      ByteBufAllocator.DEFAULT.heapBuffer(1).release();
      assertThat(errors).isEmpty();
    } finally {
      root.removeHandler(this);
      leaks.removeHandler(this);
    }
  }

  private static boolean isOutermost(ExtensionContext context) {
    return context.getParent().flatMap(ExtensionContext::getTestClass).isEmpty();
  }
}
