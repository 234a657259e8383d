package dev.twinwire.scenarios.interop;

import dev.twinwire.spi.Access;
import dev.twinwire.spi.Backend;
import java.lang.foreign.MemorySegment;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Runs one end of {@code rping} on the calling thread, and checks every byte. Both methods throw
 * {@link RpingException} if the peer misbehaves, and leave nothing open.
 */
public final class Rping {
  /** The smallest ping that has room for its label. */
  public static final int MIN_BYTES = 32;

  /** The largest ping that rdma-core's program takes. */
  public static final int MAX_BYTES = 65_535;

  private static final Advertisement GO_AHEAD = new Advertisement(0, 0, 0);

  private final Backend backend;
  private final @Nullable InetAddress address;
  private final Duration timeout;

  /**
   * Opens nothing yet.
   *
   * @param address the local address, or null for the backend's default
   * @param timeout how long the peer may take over any one step
   */
  public Rping(Backend backend, @Nullable InetAddress address, Duration timeout) {
    this.backend = backend;
    this.address = address;
    this.timeout = timeout;
  }

  /** Acts as the client. The server must have been given the same size. */
  public void ping(InetSocketAddress server, long count, int bytes) {
    if (bytes < MIN_BYTES || bytes > MAX_BYTES) {
      throw new IllegalArgumentException(
          "a ping has " + MIN_BYTES + " to " + MAX_BYTES + " bytes, not " + bytes);
    }
    try (RpingLink link = new RpingLink(backend, address, timeout)) {
      RpingLink.Buffer source = link.allocate(bytes, Set.of(Access.REMOTE_READ));
      RpingLink.Buffer sink = link.allocate(bytes, Set.of(Access.LOCAL_WRITE, Access.REMOTE_WRITE));
      link.connect(server);
      for (long ping = 0; ping < count; ping++) {
        source.memory().copyFrom(MemorySegment.ofArray(PingData.of(ping, bytes)));
        sink.memory().fill((byte) -1);
        link.send(source.advertise());
        link.receive();
        link.send(sink.advertise());
        link.receive();
        PingData.verify(ping, sink.memory());
      }
    }
  }

  /** Serves one client until it hangs up, and returns how many pings it made. */
  public long serve(int port, Consumer<InetSocketAddress> onListening) {
    try (RpingLink link = new RpingLink(backend, address, timeout)) {
      RpingLink.Buffer buffer = link.allocate(MAX_BYTES, Set.of(Access.LOCAL_WRITE));
      link.acceptOne(port, onListening);
      long pings = 0;
      for (Advertisement source = link.receiveOrEnd();
          source != null;
          source = link.receiveOrEnd()) {
        echo(link, pings++, source, buffer);
      }
      return pings;
    }
  }

  private static void echo(
      RpingLink link, long ping, Advertisement source, RpingLink.Buffer buffer) {
    if (source.length() < 1 || source.length() > MAX_BYTES) {
      throw new RpingException(
          "the client offers a ping of " + Integer.toUnsignedString(source.length()) + " bytes");
    }
    link.read(source, buffer);
    PingData.verify(ping, buffer.memory().asSlice(0, source.length()));
    link.send(GO_AHEAD);
    Advertisement sink = link.receive();
    if (sink.length() != source.length()) {
      throw new RpingException("the client's two buffers differ in size");
    }
    link.write(buffer, sink);
    link.send(GO_AHEAD);
  }
}
