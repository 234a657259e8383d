/** A JUnit 5 extension that runs an application's tests on a simulated cluster. */
module dev.twinwire.testkit {
  requires static transitive org.jspecify;
  requires transitive dev.twinwire.core;
  requires transitive dev.twinwire.sim;
  requires transitive org.junit.jupiter.api;

  exports dev.twinwire.testkit;

  // JUnit creates the extension by reflection.
  opens dev.twinwire.testkit to
      org.junit.platform.commons;

  uses dev.twinwire.spi.BackendProvider;
}
