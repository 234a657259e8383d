package dev.twinwire.spi.internal;

import dev.twinwire.spi.Acceptor;
import dev.twinwire.spi.Device;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import org.jspecify.annotations.Nullable;

/**
 * A device that can follow another. One of a worker's devices, the leader, chooses all keys and
 * does the sleeping; the others adopt its keys, and have it wake for them.
 */
public interface SoftwareDevice extends Device {
  /** Returns false if a connect to this host cannot work, whatever runs there. */
  boolean reaches(InetAddress peer);

  /** The address need not be the device's own. */
  @Override
  Acceptor listen(InetSocketAddress local);

  /** Returns whether it keeps its ports from TCP, so that a TCP device must listen before it. */
  boolean borrowsPorts();

  /**
   * Creates a domain for the leader's keys.
   *
   * @param atomics what carries out peers' atomics; with null, the CPU does
   */
  Mirror createMirror(@Nullable AtomicUnit atomics);

  /**
   * Has the leader's {@link Device#await} end when this device, lying down, has something to do.
   * Returns false if that cannot be arranged.
   */
  boolean follow(Device leader);

  /**
   * Does what {@link #await} would before it blocks, and returns how much of the time-out the
   * leader may sleep: 0 if there is work. The device must be polled after that sleep.
   */
  long lieDown(long timeoutNanos);
}
