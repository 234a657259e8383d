package dev.twinwire.scenarios.harness;

import dev.twinwire.sim.Simulation;
import dev.twinwire.spi.Backend;
import java.net.InetAddress;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The hosts of one scenario's run, and what happens between the calls to their workers. */
interface Fabric extends AutoCloseable {
  /** Returns the backend of one more host. */
  Backend newHost(String name);

  /** Returns the local address that hosts open their device on, or null for the default. */
  @Nullable InetAddress address();

  /** Returns the clock that all hosts share. */
  long nanoTime();

  /**
   * Lets the network or the clock move on.
   *
   * @param idleRounds how many rounds in a row no worker has had anything to do, from 1
   */
  void idle(int idleRounds);

  /** Starts a program on a host that can be killed. */
  Peer launch(Cluster cluster, Class<? extends Program> program, List<String> arguments);

  /** Returns what the fabric has seen go wrong, such as a transfer through a stale region. */
  List<String> violations();

  /** Returns a digest of all that has happened, or an empty string if runs do not repeat. */
  String digest();

  /** Returns the simulation that the hosts are part of, if they are. */
  default Optional<Simulation> simulation() {
    return Optional.empty();
  }

  @Override
  void close();
}
