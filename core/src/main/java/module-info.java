/** RDMA messaging for the JVM. */
module dev.twinwire.core {
  requires transitive dev.twinwire.spi;
  requires jdk.jfr;

  exports dev.twinwire;
  exports dev.twinwire.core.wire to
      dev.twinwire.scenarios;
  exports dev.twinwire.core.settings to
      dev.twinwire.scenarios;
  exports dev.twinwire.core.inspect to
      dev.twinwire.scenarios;

  uses dev.twinwire.spi.BackendProvider;
}
