package dev.twinwire.tcp;

import dev.twinwire.spi.Host;
import dev.twinwire.spi.PortInfo;
import dev.twinwire.spi.internal.SoftwareBackend;
import dev.twinwire.spi.internal.SoftwareDevice;
import dev.twinwire.tcp.pipe.Medium;
import java.net.InetAddress;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The software NIC over one medium. Not an API: applications get it from {@link TcpProvider}. */
public final class TcpBackend implements SoftwareBackend {
  private final Host host;
  private final Medium medium;

  /** Creates a backend over this host's sockets. */
  TcpBackend(Host host) {
    this(host, new SocketMedium());
  }

  /** Creates a backend that takes its time and keys from the host. */
  public TcpBackend(Host host, Medium medium) {
    this.host = host;
    this.medium = medium;
  }

  @Override
  public String name() {
    return medium.name();
  }

  @Override
  public Host host() {
    return host;
  }

  @Override
  public boolean canLead() {
    return medium.canLead();
  }

  @Override
  public List<PortInfo> ports() {
    return medium.ports();
  }

  @Override
  public SoftwareDevice open(@Nullable InetAddress address) {
    return new TcpDevice(host, medium.name(), medium.open(address));
  }
}
