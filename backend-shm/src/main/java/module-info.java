/**
 * The {@code shm} backend: shared memory between processes on one Linux host. Run with {@code
 * --enable-native-access=dev.twinwire.shm}, or {@code ALL-UNNAMED} on the class path.
 */
module dev.twinwire.shm {
  requires dev.twinwire.spi;
  requires dev.twinwire.tcp;

  provides dev.twinwire.spi.BackendProvider with
      dev.twinwire.shm.ShmProvider;
}
