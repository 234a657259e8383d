/** The statistics of workers and endpoints as Micrometer meters. */
@SuppressWarnings({
  "requires-automatic",
  "requires-transitive-automatic"
}) // Micrometer has only a name.
module dev.twinwire.micrometer {
  requires static transitive org.jspecify;
  requires transitive dev.twinwire.core;
  requires transitive micrometer.core;

  exports dev.twinwire.micrometer;
}
