package dev.twinwire.core.lifecycle;

import dev.twinwire.AcceptHandler;
import dev.twinwire.Listener;
import dev.twinwire.core.device.Ports;
import dev.twinwire.core.operation.Door;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.function.Consumer;

/** A listener: the devices' acceptors, and the user's handler for them. */
public final class ListeningPort implements Listener {
  final Door door;

  private final Ports ports;
  private final Consumer<ListeningPort> onClosed;
  private final AcceptHandler handler;
  private final InetSocketAddress reachableAddress;
  private boolean open = true;

  public ListeningPort(
      Door door,
      Ports ports,
      InetAddress reachable,
      AcceptHandler handler,
      Consumer<ListeningPort> onClosed) {
    this.door = door;
    this.onClosed = onClosed;
    this.ports = ports;
    this.handler = handler;
    reachableAddress = new InetSocketAddress(reachable, ports.address().getPort());
  }

  AcceptHandler handler() {
    return handler;
  }

  boolean isOpen() {
    return open;
  }

  @Override
  public InetSocketAddress address() {
    return ports.address();
  }

  @Override
  public InetSocketAddress reachableAddress() {
    return reachableAddress;
  }

  @Override
  public void close() {
    door.checkThread();
    if (open) {
      open = false;
      onClosed.accept(this);
      ports.close();
    }
  }
}
