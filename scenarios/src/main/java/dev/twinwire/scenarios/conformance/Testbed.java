package dev.twinwire.scenarios.conformance;

import dev.twinwire.scenarios.suite.Skip;
import dev.twinwire.sim.SimNode;
import dev.twinwire.spi.Backend;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import org.jspecify.annotations.Nullable;

/** The two hosts that one case runs on. On a real backend they are the same. */
public interface Testbed extends AutoCloseable {
  Backend a();

  Backend b();

  /** Returns the address to open devices with, or null for the default. */
  @Nullable InetAddress address();

  boolean isSimulated();

  /** Starts another process, which connects to the address. Returns what kills it outright. */
  Runnable startVictim(InetSocketAddress remote) throws IOException;

  /** Returns B's host, for faults that only a simulator can inject; elsewhere it skips the case. */
  default SimNode simulatedB() {
    throw new Skip("only the simulator can inject this fault");
  }

  /** Says that the case commits, on purpose, a fault that a simulator reports. */
  default void allowViolations() {}

  /** Ends the case, and fails it if a simulator saw something wrong. */
  @Override
  void close();
}
