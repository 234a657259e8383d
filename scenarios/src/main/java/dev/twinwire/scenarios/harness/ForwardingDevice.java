package dev.twinwire.scenarios.harness;

import dev.twinwire.spi.Acceptor;
import dev.twinwire.spi.CompletionQueue;
import dev.twinwire.spi.ConnectRequest;
import dev.twinwire.spi.DetachedRequest;
import dev.twinwire.spi.Device;
import dev.twinwire.spi.Domain;
import dev.twinwire.spi.Event;
import dev.twinwire.spi.Limits;
import dev.twinwire.spi.Trait;
import dev.twinwire.spi.Waiter;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A device that is another in all that a subclass does not change. */
public abstract class ForwardingDevice implements Device {
  protected final Device device;

  protected ForwardingDevice(Device device) {
    this.device = device;
  }

  @Override
  public String name() {
    return device.name();
  }

  @Override
  public InetAddress address() {
    return device.address();
  }

  @Override
  public Limits limits() {
    return device.limits();
  }

  @Override
  public Set<Trait> traits() {
    return device.traits();
  }

  @Override
  public Domain createDomain() {
    return device.createDomain();
  }

  @Override
  public CompletionQueue createCompletionQueue(int entries) {
    return device.createCompletionQueue(entries);
  }

  @Override
  public Acceptor listen(int port) {
    return device.listen(port);
  }

  @Override
  public Acceptor listen(InetSocketAddress local) {
    return device.listen(local);
  }

  @Override
  public ConnectRequest adopt(DetachedRequest request) {
    return device.adopt(request);
  }

  @Override
  public @Nullable Event pollEvent(long nowNanos) {
    return device.pollEvent(nowNanos);
  }

  @Override
  public void await(long timeoutNanos, Waiter waiter) {
    device.await(timeoutNanos, waiter);
  }

  @Override
  public void wake() {
    device.wake();
  }

  @Override
  public void close() {
    device.close();
  }
}
