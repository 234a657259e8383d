package dev.twinwire.sim.provider;

import dev.twinwire.sim.Simulation;
import dev.twinwire.spi.Backend;
import dev.twinwire.spi.BackendProvider;

/**
 * The backend named {@code sim}: one {@code strict} node of a fresh simulation with seed 0. The
 * node can connect to itself.
 */
public final class SimProvider implements BackendProvider {
  /** Creates the provider. */
  public SimProvider() {}

  @Override
  public String name() {
    return "sim";
  }

  @Override
  public int rank() {
    return 0;
  }

  @Override
  public Backend create() {
    return Simulation.create(0).addNode().backend();
  }
}
