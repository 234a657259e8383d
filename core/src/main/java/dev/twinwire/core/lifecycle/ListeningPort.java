package dev.twinwire.core.lifecycle;

import dev.twinwire.AcceptHandler;
import dev.twinwire.Listener;
import dev.twinwire.core.operation.Door;
import dev.twinwire.spi.Acceptor;
import java.net.InetSocketAddress;
import java.util.function.Consumer;

/** A listener: the device's acceptor, and the user's handler for it. */
public final class ListeningPort implements Listener {
  final Door door;

  private final Acceptor acceptor;
  private final Consumer<ListeningPort> onClosed;
  private final AcceptHandler handler;
  private final InetSocketAddress address;
  private boolean open = true;

  public ListeningPort(
      Door door, Acceptor acceptor, AcceptHandler handler, Consumer<ListeningPort> onClosed) {
    this.door = door;
    this.onClosed = onClosed;
    this.acceptor = acceptor;
    this.handler = handler;
    address = acceptor.address();
  }

  AcceptHandler handler() {
    return handler;
  }

  boolean isOpen() {
    return open;
  }

  @Override
  public InetSocketAddress address() {
    return address;
  }

  @Override
  public void close() {
    door.checkThread();
    if (open) {
      open = false;
      onClosed.accept(this);
      acceptor.close();
    }
  }
}
