/** The conformance suite, named scenarios, scripts and the fuzzer. Not an API. */
module dev.twinwire.scenarios {
  requires static transitive org.jspecify;
  requires transitive dev.twinwire.spi;
  requires transitive dev.twinwire.core;
  requires transitive dev.twinwire.sim;
  requires dev.twinwire.memory;
  requires dev.twinwire.tcp;
  requires java.logging;
  requires java.xml;
  requires jdk.jfr;
  requires jdk.management;
}
