package dev.twinwire.tcp;

import dev.twinwire.spi.Acceptor;
import dev.twinwire.spi.Backend;
import dev.twinwire.spi.BackendProvider;
import dev.twinwire.spi.Device;
import dev.twinwire.spi.Finding;
import dev.twinwire.spi.Host;
import dev.twinwire.spi.TransportException;
import java.util.List;

/** Offers the backend named {@code tcp}, which needs no device, library or JVM flag. */
public final class TcpProvider implements BackendProvider {
  private static final int RANK = 10;

  /** Creates the provider. */
  public TcpProvider() {}

  @Override
  public String name() {
    return SocketMedium.NAME;
  }

  @Override
  public int rank() {
    return RANK;
  }

  @Override
  public int pathRank() {
    return RANK;
  }

  @Override
  public Backend create() {
    return new TcpBackend(Host.system());
  }

  @Override
  public List<Finding> diagnose() {
    try (Device device = create().open(null);
        Acceptor acceptor = device.listen(0)) {
      return List.of(
          new Finding("sockets", "can listen on " + acceptor.address().getHostString(), null));
    } catch (TransportException e) {
      return List.of(
          new Finding(
              "sockets",
              String.valueOf(e.getMessage()),
              "bring the loopback interface up, and check the limit on open files (ulimit -n)"));
    }
  }
}
