/** The conformance suite, named scenarios, scripts and the fuzzer. Not an API. */
module dev.twinwire.scenarios {
  requires static transitive org.jspecify;
  requires transitive dev.twinwire.spi;
  requires transitive dev.twinwire.core;
  requires java.xml;

  exports dev.twinwire.scenarios.suite to
      dev.twinwire.testkit;
}
