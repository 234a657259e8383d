/** The transport interface over TCP sockets. It is found as the backend named {@code tcp}. */
module dev.twinwire.tcp {
  requires transitive dev.twinwire.spi;

  exports dev.twinwire.tcp to
      dev.twinwire.scenarios,
      dev.twinwire.shm;
  exports dev.twinwire.tcp.pipe to
      dev.twinwire.scenarios,
      dev.twinwire.shm;

  provides dev.twinwire.spi.BackendProvider with
      dev.twinwire.tcp.TcpProvider;
}
