package dev.twinwire.netty;

import static org.awaitility.Awaitility.await;

import io.netty.util.concurrent.Future;
import java.time.Duration;
import java.util.concurrent.Callable;

final class Wait {
  private Wait() {}

  static void until(Callable<Boolean> condition) {
    await().atMost(Duration.ofSeconds(30)).pollInterval(Duration.ofMillis(2)).until(condition);
  }

  /** Returns why a future has failed; null if it has succeeded. */
  static Throwable causeOf(Future<?> future) {
    until(future::isDone);
    return future.cause();
  }
}
