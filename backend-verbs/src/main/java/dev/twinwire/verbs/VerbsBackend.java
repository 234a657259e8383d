package dev.twinwire.verbs;

import dev.twinwire.spi.Backend;
import dev.twinwire.spi.Device;
import dev.twinwire.spi.Host;
import dev.twinwire.spi.PortInfo;
import java.net.InetAddress;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** This host's RDMA devices. They are looked up afresh for each call, since they come and go. */
final class VerbsBackend implements Backend {
  private final Host host = new LinuxHost();

  @Override
  public String name() {
    return VerbsProvider.NAME;
  }

  @Override
  public Host host() {
    return host;
  }

  @Override
  public List<PortInfo> ports() {
    return PortScanner.scan().ports();
  }

  @Override
  public Device open(@Nullable InetAddress address) {
    Survey.Choice choice = PortScanner.scan().choose(address);
    return VerbsDevice.open(choice.port(), choice.addresses());
  }
}
