/**
 * The {@code verbs} backend: RoCE and InfiniBand devices through libibverbs and librdmacm. Run with
 * {@code --enable-native-access=dev.twinwire.verbs}, or {@code ALL-UNNAMED} on the class path.
 */
module dev.twinwire.verbs {
  requires dev.twinwire.spi;

  provides dev.twinwire.spi.BackendProvider with
      dev.twinwire.verbs.VerbsProvider;
}
