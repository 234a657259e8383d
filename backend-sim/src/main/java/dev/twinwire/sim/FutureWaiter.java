package dev.twinwire.sim;

import dev.twinwire.spi.Waiter;
import java.util.Arrays;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;

/** A wait on a plain future, which has no name and so is described by where it happens. */
record FutureWaiter(Thread thread) implements Waiter {
  @Override
  public String describe() {
    return Arrays.stream(thread.getStackTrace())
        .dropWhile(frame -> !frame.getClassName().equals(CompletableFuture.class.getName()))
        .skip(1)
        .limit(8)
        .map(frame -> "\n    at " + frame)
        .collect(Collectors.joining("", "a future that nothing completes", ""));
  }

  @Override
  public boolean hasDeadline() {
    return false;
  }
}
