package dev.twinwire.tcp;

import dev.twinwire.spi.SharedReceiveQueue;
import dev.twinwire.spi.WorkRequest;

/** Receives that several queue pairs take from. */
final class TcpSharedReceiveQueue implements SharedReceiveQueue {
  private final TcpDomain domain;
  private final Receives receives;
  private final Dependents dependents = new Dependents();
  private boolean closed;

  TcpSharedReceiveQueue(TcpDomain domain, Receives receives) {
    this.domain = domain;
    this.receives = receives;
  }

  /** Returns the queue as this class, if it is open and belongs to the device. */
  static TcpSharedReceiveQueue of(TcpDevice device, SharedReceiveQueue queue) {
    if (queue instanceof TcpSharedReceiveQueue own && own.domain.device() == device) {
      Checks.open(own.closed, own);
      return own;
    }
    throw Checks.invalid("the shared receive queue belongs to another device");
  }

  @Override
  public int postReceives(WorkRequest[] batch, int count) {
    Checks.open(closed, this);
    return receives.post(batch, count);
  }

  @Override
  public void close() {
    if (!closed) {
      dependents.requireNone(this);
      closed = true;
      receives.clear();
      domain.dependents().remove(this);
    }
  }

  Receives receives() {
    return receives;
  }

  Dependents dependents() {
    return dependents;
  }

  @Override
  public String toString() {
    return "a shared receive queue";
  }
}
