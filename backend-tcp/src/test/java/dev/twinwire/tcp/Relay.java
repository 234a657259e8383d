package dev.twinwire.tcp;

import java.io.ByteArrayOutputStream;
import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.IntSupplier;

/**
 * Stands between the two ends of one loopback connection, and splits, delays, records and cuts its
 * streams. It has no thread: bytes move only in {@link #step}, so a test decides on which byte
 * something happens.
 */
public final class Relay implements AutoCloseable {
  /** One direction. */
  public static final class Stream {
    private final ByteBuffer held = ByteBuffer.allocate(1 << 16).flip();
    private final ByteArrayOutputStream record = new ByteArrayOutputStream();
    private IntSupplier pieceBytes = () -> Integer.MAX_VALUE;
    private long allowance = Long.MAX_VALUE;
    private long passed;
    private boolean recording;

    /** Passes pieces of 1 to so many bytes, one at each step. */
    public void split(long seed, int maxBytes) {
      SplittableRandom random = new SplittableRandom(seed);
      pieceBytes = () -> 1 + random.nextInt(maxBytes);
    }

    /** Passes so many more bytes, and delays the rest until {@link #release}. */
    public void holdAfter(long bytes) {
      allowance = bytes;
    }

    /** Returns whether it has come to the point given to {@link #holdAfter}. */
    public boolean isHolding() {
      return allowance == 0;
    }

    /** Ends a hold. */
    public void release() {
      allowance = Long.MAX_VALUE;
    }

    /** Returns how many bytes it has passed. */
    public long passed() {
      return passed;
    }

    /** Starts to keep what it passes. */
    public void startRecording() {
      recording = true;
    }

    /** Returns what it has kept since the last call. */
    public byte[] takeRecord() {
      byte[] bytes = record.toByteArray();
      record.reset();
      return bytes;
    }

    private void move(SocketChannel from, SocketChannel to) throws IOException {
      if (!held.hasRemaining() && allowance > 0) {
        int read = from.read(held.clear());
        held.flip();
        if (read < 0) {
          to.shutdownOutput();
        }
      }
      int wanted = (int) Math.min(Math.min(held.remaining(), pieceBytes.getAsInt()), allowance);
      if (wanted > 0) {
        int taken = to.write(held.slice(held.position(), wanted));
        if (recording) {
          byte[] bytes = new byte[taken];
          held.get(held.position(), bytes);
          record.writeBytes(bytes);
        }
        held.position(held.position() + taken);
        allowance -= taken;
        passed += taken;
      }
    }
  }

  private final Stream toServer = new Stream();
  private final Stream toClient = new Stream();
  private final InetSocketAddress target;
  private final ServerSocketChannel listener;
  private SocketChannel client;
  private SocketChannel server;

  /** Listens on a free loopback port for the connection that it will pass to the target. */
  public Relay(InetSocketAddress target) {
    this.target = target;
    try {
      listener = ServerSocketChannel.open();
      // A fixed, small buffer makes a held stream push back on its sender soon.
      listener.setOption(StandardSocketOptions.SO_RCVBUF, 1 << 17);
      listener
          .bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0))
          .configureBlocking(false);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Returns where the client should connect. */
  public InetSocketAddress address() {
    return (InetSocketAddress) listener.socket().getLocalSocketAddress();
  }

  /** Returns the stream from the connecting side. */
  public Stream toServer() {
    return toServer;
  }

  /** Returns the stream from the listening side. */
  public Stream toClient() {
    return toClient;
  }

  /** Moves at most one piece each way. If one side resets its connection, so does the relay. */
  public void step() {
    try {
      if (client == null && listener.isOpen()) {
        accept();
      }
      if (client != null && client.isOpen()) {
        toServer.move(client, server);
        toClient.move(server, client);
      }
    } catch (IOException e) {
      cut();
    }
  }

  private void accept() throws IOException {
    client = listener.accept();
    if (client != null) {
      server = SocketChannel.open();
      server.setOption(StandardSocketOptions.SO_RCVBUF, 1 << 17).connect(target);
      for (SocketChannel each : List.of(client, server)) {
        each.setOption(StandardSocketOptions.TCP_NODELAY, true).configureBlocking(false);
      }
    }
  }

  /** Closes both connections, and loses whatever is held. */
  public void cut() {
    close(client);
    close(server);
  }

  @Override
  public void close() {
    cut();
    close(listener);
  }

  private static void close(Closeable channel) {
    try {
      if (channel != null) {
        channel.close();
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
