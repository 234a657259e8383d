package dev.twinwire.benchmarks;

import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.util.Map;
import java.util.NoSuchElementException;
import java.util.concurrent.ConcurrentHashMap;

/**
 * The service of the example {@code BlobStore} on blocking sockets: length-prefixed frames, and a
 * virtual thread for each connection.
 */
final class SocketStore {
  private static final int PUT = 1;
  private static final int GET = 2;
  private static final int MOST_BYTES = 64 << 20;
  private static final byte[] MISSING = {-1, -1, -1, -1};

  /** Each value is kept behind its length, so that a reply is one write. */
  private final Map<Long, byte[]> frames = new ConcurrentHashMap<>();

  /** Serves until the listener is closed. */
  void serve(ServerSocket listener) throws IOException {
    while (!listener.isClosed()) {
      Socket socket = listener.accept();
      Thread.startVirtualThread(() -> serve(socket));
    }
  }

  private void serve(Socket socket) {
    try (socket) {
      socket.setTcpNoDelay(true);
      var in = new DataInputStream(new BufferedInputStream(socket.getInputStream()));
      for (int operation = in.read(); operation >= 0; operation = in.read()) {
        long key = in.readLong();
        byte[] reply = operation == PUT ? put(key, in) : frames.getOrDefault(key, MISSING);
        socket.getOutputStream().write(reply);
      }
    } catch (IOException e) {
      // The client has gone, or broke the protocol.
    }
  }

  private byte[] put(long key, DataInputStream in) throws IOException {
    int length = in.readInt();
    if (length < 0 || length > MOST_BYTES) {
      throw new IOException("a value of " + length + " bytes");
    }
    byte[] frame = ByteBuffer.allocate(Integer.BYTES + length).putInt(length).array();
    in.readFully(frame, Integer.BYTES, length);
    frames.put(key, frame);
    return new byte[Integer.BYTES];
  }

  /** A connection, for one thread at a time. */
  record Client(Socket socket, DataInputStream in, DataOutputStream out) {
    static Client connect(InetSocketAddress address) throws IOException {
      Socket socket = new Socket(address.getAddress(), address.getPort());
      socket.setTcpNoDelay(true);
      return new Client(
          socket,
          new DataInputStream(new BufferedInputStream(socket.getInputStream())),
          new DataOutputStream(new BufferedOutputStream(socket.getOutputStream())));
    }

    void put(long key, byte[] value) throws IOException {
      out.write(PUT);
      out.writeLong(key);
      out.writeInt(value.length);
      out.write(value);
      out.flush();
      in.readInt();
    }

    /** Returns the length of the value. */
    int get(long key, byte[] into) throws IOException {
      out.write(GET);
      out.writeLong(key);
      out.flush();
      int length = in.readInt();
      if (length < 0) {
        throw new NoSuchElementException("no such key");
      }
      in.readFully(into, 0, length);
      return length;
    }
  }
}
