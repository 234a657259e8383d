package dev.twinwire.scenarios.harness;

import dev.twinwire.spi.Backend;
import java.net.InetAddress;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The hosts of one run, and what happens between the calls to their workers. */
public sealed interface Fabric extends AutoCloseable permits RealFabric, SimulatedFabric {
  /** Returns the backend of one more host. */
  Backend newHost(String name);

  /** Returns the backend for a host's next process, or for the first one of a new host. */
  default Backend newProcess(String host) {
    return newHost(host);
  }

  /** Returns the local address that hosts open their device on, or null for the default. */
  @Nullable InetAddress address();

  /** Returns the time since the run began, on the clock that all hosts share. */
  long elapsedNanos();

  /** Lets this much time pass. */
  void advance(long nanos);

  /**
   * Lets the network or the clock move on.
   *
   * @param idleRounds how many rounds in a row no worker has had anything to do, from 1
   */
  void idle(int idleRounds);

  /** Starts a program on a host that can be killed. */
  Peer launch(Cluster cluster, Class<? extends Program> program, List<String> arguments);

  /** Returns what the fabric has seen go wrong, such as a transfer through a stale region. */
  default List<String> violations() {
    return List.of();
  }

  /** Returns a digest of all that has happened, or an empty string if runs do not repeat. */
  default String digest() {
    return "";
  }

  /**
   * Returns whether the devices are simulated NICs, which answer without their host and keep the
   * pages that they have pinned. Any other device may do neither.
   */
  default boolean hasSimulatedNics() {
    return false;
  }

  /** Returns the simulator's controls, or null if the hosts are real. */
  default @Nullable SimulatedFabric simulator() {
    return null;
  }

  @Override
  void close();
}
