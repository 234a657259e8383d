package dev.twinwire.spark;

import java.net.InetSocketAddress;
import org.jspecify.annotations.Nullable;

/** Knows where the application's executors listen. */
interface Directory {
  /** Returns an executor's address, or null if it has gone. May wait. */
  @Nullable InetSocketAddress addressOf(String executorId);
}
