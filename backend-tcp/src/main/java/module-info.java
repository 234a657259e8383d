/** The transport interface over TCP sockets. It is found as the backend named {@code tcp}. */
module dev.twinwire.tcp {
  requires dev.twinwire.spi;

  provides dev.twinwire.spi.BackendProvider with
      dev.twinwire.tcp.TcpProvider;
}
