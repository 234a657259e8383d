package dev.twinwire.memory;

import dev.twinwire.Statistics;
import dev.twinwire.Twinwire;
import dev.twinwire.memory.server.ServerThread;
import java.net.InetSocketAddress;

/**
 * Lends a fixed amount of memory to clients, on a thread and a worker of its own. It keeps memory
 * only, and does not authenticate: whoever can connect can open any space by name. Thread-safe.
 *
 * <p>A malformed request is refused, and harms no other space. There are no quotas, so one client
 * can use up the capacity or the connections.
 *
 * <h2>Capacity</h2>
 *
 * <p>The capacity covers the blocks, the staging memory of large commits, and 1 KiB for each space.
 * Each block's directory entry costs 192 bytes more, plus twice the tag's length. A commit with up
 * to 32 KiB of changes needs no staging memory, so clients can still read a full server, change it
 * in small commits and empty it.
 *
 * <p>Blocks lie in <em>extents</em>, each of which belongs to one space. Blocks under 1 MiB share
 * extents of up to 8 MiB, and a larger block has its own. An extent's memory returns to the server
 * only when the extent is empty, and nothing is compacted. Freed bytes are zeroed or unmapped
 * before they are used again.
 *
 * <h2>Keys</h2>
 *
 * <p>An extent gets a remote key (rkey) for exactly its range when a client first needs it. The
 * extent then stays pinned until that client disconnects. On a device with memory windows, the key
 * works only from that client's connection. On other devices it works from any connection to the
 * server, so a peer that guesses the key and the address can reach that extent.
 */
public final class MemoryServer implements AutoCloseable {
  private final ServerThread thread;

  private MemoryServer(ServerThread thread) {
    this.thread = thread;
  }

  /**
   * Starts a server on the context's address, and returns once it listens. Memory is mapped as
   * clients need it, and pinned while a client has it open. Close the server before the context.
   *
   * <p>Give the context {@link dev.twinwire.Settings#isolation}, or the key for one client's long
   * request reaches pool memory that holds the requests of others.
   *
   * @param port the port, or 0 for any that is free
   * @param capacityBytes the most that blocks, directories and commits under way may take together
   * @throws dev.twinwire.spi.TransportException if the port is taken or the device is unusable
   */
  public static MemoryServer start(Twinwire twinwire, int port, long capacityBytes) {
    if (port < 0 || port > 0xFFFF) {
      throw new IllegalArgumentException("a port must be 0 to 65535, not " + port);
    }
    if (capacityBytes <= 0 || capacityBytes > Long.MAX_VALUE / 2) {
      throw new IllegalArgumentException(
          "a capacity must be above 0 and below 4 EiB, not " + capacityBytes);
    }
    return new MemoryServer(ServerThread.start(twinwire, port, capacityBytes));
  }

  /** Returns the address for clients to connect to. */
  public InetSocketAddress address() {
    return thread.address();
  }

  /** Returns the counters, which include every request that has been answered. Never blocks. */
  public ServerStatistics statistics() {
    return thread.statistics();
  }

  /** Returns the counters of its worker. Never blocks. */
  public Statistics workerStatistics() {
    return thread.workerStatistics();
  }

  /**
   * Waits until another thread has closed the server, or it has failed; {@link #close} says why.
   */
  public void awaitStop() {
    thread.awaitStop();
  }

  /**
   * Disconnects every client and discards every space. May be repeated.
   *
   * @throws IllegalStateException if the server's thread failed, with that failure as its cause
   */
  @Override
  public void close() {
    thread.stop();
  }
}
