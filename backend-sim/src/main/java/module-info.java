/** The deterministic simulated fabric. */
module dev.twinwire.sim {
  requires transitive dev.twinwire.spi;

  exports dev.twinwire.sim;

  provides dev.twinwire.spi.BackendProvider with
      dev.twinwire.sim.provider.SimProvider;
}
