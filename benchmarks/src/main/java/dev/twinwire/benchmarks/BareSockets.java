package dev.twinwire.benchmarks;

import java.io.EOFException;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.util.Arrays;

/**
 * The floor for the TCP backend: polled NIO sockets on loopback, with no protocol at all. Run
 * {@code server|client latency|bandwidth PORT}; the client prints microseconds one way, or MiB a
 * second.
 */
public final class BareSockets {
  private static final int ROUNDS = 3;
  private static final int PINGS = 60_000;
  private static final int MEBIBYTES = 3000;

  private final SocketChannel channel;
  private final ByteBuffer small = ByteBuffer.allocateDirect(Long.BYTES);
  private final ByteBuffer large = ByteBuffer.allocateDirect(1 << 20);

  private BareSockets(SocketChannel channel) throws IOException {
    this.channel = channel;
    channel.setOption(StandardSocketOptions.TCP_NODELAY, true).configureBlocking(false);
  }

  public static void main(String[] args) throws IOException {
    boolean client = args[0].equals("client");
    boolean latency = args[1].equals("latency");
    InetSocketAddress address =
        new InetSocketAddress(InetAddress.getLoopbackAddress(), Integer.parseInt(args[2]));
    try (SocketChannel channel = client ? SocketChannel.open(address) : accept(address)) {
      BareSockets end = new BareSockets(channel);
      double last = 0;
      // All rounds but the last warm up.
      for (int round = 0; round < ROUNDS; round++) {
        last = latency ? end.pingPong(client) : end.stream(client);
      }
      System.out.println(last);
    }
  }

  private static SocketChannel accept(InetSocketAddress address) throws IOException {
    try (ServerSocketChannel listener = ServerSocketChannel.open().bind(address)) {
      return listener.accept();
    }
  }

  private double pingPong(boolean client) throws IOException {
    long[] roundTrips = new long[PINGS];
    long before = System.nanoTime();
    for (int i = 0; i < PINGS; i++) {
      move(small, client);
      move(small, !client);
      long after = System.nanoTime();
      roundTrips[i] = after - before;
      before = after;
    }
    Arrays.sort(roundTrips);
    return roundTrips[PINGS / 2] / 2e3;
  }

  private double stream(boolean client) throws IOException {
    long start = System.nanoTime();
    for (int i = 0; i < MEBIBYTES; i++) {
      move(large, client);
    }
    move(small, !client);
    return MEBIBYTES * 1e9 / (System.nanoTime() - start);
  }

  private void move(ByteBuffer buffer, boolean out) throws IOException {
    buffer.clear();
    while (buffer.hasRemaining()) {
      if ((out ? channel.write(buffer) : channel.read(buffer)) < 0) {
        throw new EOFException("the other end has gone");
      }
    }
  }
}
