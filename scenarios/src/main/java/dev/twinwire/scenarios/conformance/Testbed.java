package dev.twinwire.scenarios.conformance;

import dev.twinwire.spi.Backend;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import org.jspecify.annotations.Nullable;

/** The two hosts that one case runs on. On a real backend they are the same. */
interface Testbed extends AutoCloseable {
  Backend a();

  Backend b();

  /** Returns the address to open devices with, or null for the default. */
  @Nullable InetAddress address();

  boolean isSimulated();

  /** Starts another process, which connects to the address. Returns what kills it outright. */
  Runnable startVictim(InetSocketAddress remote) throws IOException;

  /** Says that the case commits, on purpose, a fault that a simulator reports. */
  default void allowViolations() {}

  /** Ends the case, and fails it if a simulator saw something wrong. */
  @Override
  void close();
}
