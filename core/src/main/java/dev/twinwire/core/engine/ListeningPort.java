package dev.twinwire.core.engine;

import dev.twinwire.AcceptHandler;
import dev.twinwire.Listener;
import dev.twinwire.spi.Acceptor;
import java.net.InetSocketAddress;

/** A listener: the device's acceptor, and the user's handler for it. */
final class ListeningPort implements Listener {
  private final Engine engine;
  private final Acceptor acceptor;
  private final AcceptHandler handler;
  private final InetSocketAddress address;
  private boolean open = true;

  ListeningPort(Engine engine, Acceptor acceptor, AcceptHandler handler) {
    this.engine = engine;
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
    engine.checkThread();
    if (open) {
      open = false;
      engine.connections.forget(this);
      acceptor.close();
    }
  }
}
