/** The deterministic simulated fabric. */
module dev.twinwire.sim {
  requires transitive dev.twinwire.spi;

  exports dev.twinwire.sim;
  exports dev.twinwire.sim.faults to
      dev.twinwire.scenarios,
      dev.twinwire.testkit;
  exports dev.twinwire.sim.timeline to
      dev.twinwire.scenarios,
      dev.twinwire.testkit;

  provides dev.twinwire.spi.BackendProvider with
      dev.twinwire.sim.provider.SimProvider;
}
