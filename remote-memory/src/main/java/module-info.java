/**
 * State that lives in another machine's memory and survives a crash of the program that owns it.
 */
module dev.twinwire.memory {
  requires transitive dev.twinwire.core;

  exports dev.twinwire.memory;
}
