package dev.twinwire.sim;

import dev.twinwire.spi.TransportException;

/** Something that a device hands out: closing may be repeated, and any later use throws. */
abstract class Resource implements AutoCloseable {
  final SimProcess process;
  final World world;
  private final String kind;
  private boolean closed;

  Resource(SimProcess process, String kind) {
    this.process = process;
    this.world = process.world;
    this.kind = kind;
  }

  /** Lets go of what it holds, or throws with nothing changed. */
  abstract void destroy();

  @Override
  public final void close() {
    synchronized (world) {
      world.scheduler.enter();
      if (!closed && !world.isClosed()) {
        destroy();
      }
      closed = true;
    }
  }

  final boolean isClosed() {
    return closed;
  }

  /** Begins a call on it. */
  final void enter() {
    world.enter();
    requireOpen();
  }

  final void requireOpen() {
    if (closed) {
      throw new IllegalStateException("the " + kind + " is closed");
    }
  }

  final void requireUnused(int users, String what) {
    if (users > 0) {
      throw new TransportException(
          TransportException.Reason.BUSY,
          "the " + kind + " still has " + users + " open " + what + "(s); close them first");
    }
  }

  static void requireWithin(String what, long value, long least, long most) {
    if (value < least || value > most) {
      throw invalid(what + " must be from " + least + " to " + most + ", not " + value);
    }
  }

  static TransportException invalid(String message) {
    return new TransportException(TransportException.Reason.INVALID, message);
  }
}
