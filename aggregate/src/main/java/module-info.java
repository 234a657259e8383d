/**
 * The one module that an application requires: the library with its verbs and TCP backends. Run
 * with {@code --enable-native-access=dev.twinwire.core,dev.twinwire.verbs}.
 */
module dev.twinwire {
  requires transitive dev.twinwire.core;
  requires dev.twinwire.tcp;
  requires dev.twinwire.verbs;
}
