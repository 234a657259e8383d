/** The interface between the library and its backends. */
module dev.twinwire.spi {
  requires static transitive org.jspecify;

  exports dev.twinwire.spi;
  exports dev.twinwire.spi.internal to
      dev.twinwire.core,
      dev.twinwire.scenarios,
      dev.twinwire.shm,
      dev.twinwire.tcp,
      dev.twinwire.verbs;
}
