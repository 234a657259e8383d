/**
 * The one module that an application requires: the library with its verbs, TCP and shared-memory
 * backends. Run with {@code --enable-native-access=dev.twinwire.core,dev.twinwire.verbs}, and add
 * {@code dev.twinwire.shm} to use that backend.
 */
module dev.twinwire {
  requires transitive dev.twinwire.core;
  requires dev.twinwire.shm;
  requires dev.twinwire.tcp;
  requires dev.twinwire.verbs;
}
