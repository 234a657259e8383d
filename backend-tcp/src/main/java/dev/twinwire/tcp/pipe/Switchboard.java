package dev.twinwire.tcp.pipe;

import dev.twinwire.spi.internal.Watcher;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.net.BindException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One device's pipes and listeners. One thread at a time may use it and them. */
public interface Switchboard {
  /** Returns the name of the device. */
  String name();

  /** Returns the local address. */
  InetAddress address();

  /** Returns false if no pipe can lead to this host. */
  default boolean reaches(InetAddress peer) {
    return true;
  }

  /** Returns whether its listeners also hold their TCP port. */
  default boolean borrowsPorts() {
    return false;
  }

  /** Starts to connect. */
  Pipe dial(InetSocketAddress remote) throws IOException;

  /**
   * Listens on an address and port, or with port 0 on any that is free.
   *
   * @param backlog how many connections may wait to be accepted
   * @throws BindException if the port is taken
   */
  Listener listen(InetSocketAddress local, int backlog) throws IOException;

  /** Takes over a pipe of another switchboard of its kind, or closes it and throws. */
  Pipe adopt(LoosePipe pipe) throws IOException;

  /** Listens on its own address. */
  default Listener listen(int port, int backlog) throws IOException {
    return listen(new InetSocketAddress(address(), port), backlog);
  }

  /**
   * Reports the owner of everything that is ready for what it wants, and does so again at every
   * call for as long as that holds. It also frees the ports of what has been closed.
   *
   * @param timeoutNanos how long to wait if nothing is ready, or 0 not to; it may be rounded up
   */
  void select(long timeoutNanos, Consumer<Object> onReady) throws IOException;

  /**
   * Like a {@link #select} that does not wait, for a device that calls it again and again. It may
   * put off for some microseconds what only the kernel can tell.
   *
   * @param nowNanos the device's clock, which starts at 0
   */
  default void poll(long nowNanos, Consumer<Object> onReady) throws IOException {
    select(0, onReady);
  }

  /**
   * Has another device's wait end whenever a selection here would, after {@link #lieDown}. It is
   * called while there are no pipes, and returns false if that cannot be arranged.
   *
   * @param watcher that device's native wait, if it has one
   * @param wake ends that device's wait
   */
  boolean follow(@Nullable Watcher watcher, Runnable wake) throws IOException;

  /**
   * Does all of a {@link #select} but the waiting, and returns how much of the time-out may pass
   * before the next. If it reports an owner, none may.
   */
  default long lieDown(long timeoutNanos, Consumer<Object> onReady) throws IOException {
    select(0, onReady);
    return timeoutNanos;
  }

  /** Says that the device has polled, and is going to poll again instead of sleeping. */
  default void onSpinWait() {}

  /** Ends the current {@link #select}, or else the next. Any thread may call it at any time. */
  void wakeUp();

  /** Returns the owners of all that is open, and perhaps of what has just been closed. */
  List<Object> owners();

  /** Returns native memory for the buffers that pipes read and write. It lasts until the close. */
  MemorySegment allocate(int bytes);

  /** Frees the switchboard itself, once its pipes and listeners are closed. */
  void close();
}
