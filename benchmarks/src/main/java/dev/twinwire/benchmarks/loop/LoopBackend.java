package dev.twinwire.benchmarks.loop;

import dev.twinwire.shm.ShmProvider;
import dev.twinwire.spi.Backend;
import dev.twinwire.spi.Device;
import dev.twinwire.spi.Host;
import dev.twinwire.spi.PortInfo;
import java.net.InetAddress;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Opens in-memory devices. */
public final class LoopBackend implements Backend {
  /** A host with the clock that a NIC's has, and that needs no RDMA library. */
  private final Host host = new ShmProvider().create().host();

  @Override
  public String name() {
    return "loop";
  }

  @Override
  public Host host() {
    return host;
  }

  @Override
  public List<PortInfo> ports() {
    return List.of();
  }

  @Override
  public Device open(@Nullable InetAddress address) {
    return new LoopDevice(host);
  }
}
