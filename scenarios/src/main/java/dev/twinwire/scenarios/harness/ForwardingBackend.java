package dev.twinwire.scenarios.harness;

import dev.twinwire.spi.Backend;
import dev.twinwire.spi.Device;
import dev.twinwire.spi.Host;
import dev.twinwire.spi.Mapping;
import dev.twinwire.spi.PortInfo;
import dev.twinwire.spi.Waiter;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.time.InstantSource;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A simulated process, as its own host, whose threads a subclass starts. */
public abstract class ForwardingBackend implements Backend, Host {
  protected final Backend backend;
  protected final Host host;

  protected ForwardingBackend(Backend backend) {
    this.backend = backend;
    host = backend.host();
  }

  @Override
  public Host host() {
    return this;
  }

  @Override
  public String name() {
    return backend.name();
  }

  @Override
  public List<PortInfo> ports() {
    return backend.ports();
  }

  @Override
  public Device open(@Nullable InetAddress address) {
    return backend.open(address);
  }

  @Override
  public long nanoTime() {
    return host.nanoTime();
  }

  @Override
  public InstantSource clock() {
    return host.clock();
  }

  @Override
  public int pageBytes() {
    return host.pageBytes();
  }

  @Override
  public long pinLimitBytes() {
    return host.pinLimitBytes();
  }

  @Override
  public Mapping map(long bytes) {
    return host.map(bytes);
  }

  @Override
  public void park(long timeoutNanos, Waiter waiter) {
    host.park(timeoutNanos, waiter);
  }

  @Override
  public void unpark(Thread thread) {
    host.unpark(thread);
  }

  @Override
  public List<InetAddress> resolve(String name) throws UnknownHostException {
    return host.resolve(name);
  }

  @Override
  public long spinNanos() {
    return host.spinNanos();
  }

  @Override
  public long newIncarnation() {
    return host.newIncarnation();
  }
}
