package dev.twinwire.netty;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.util.ArrayDeque;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/**
 * Carries a connection between its home and a channel on another loop, since an endpoint cannot
 * change its worker. That is needed for a channel that has been moved, or that has waited in a
 * {@link Backlog}.
 *
 * <p>The channel's calls go home as tasks. The home reads ahead a little, and mirrors the
 * connection's state here, under this object's lock.
 */
final class Relay implements Pipe {
  private static final int READ_AHEAD_BYTES = 256 * 1024;
  private static final int COPY_BYTES = 16 * 1024;

  private final Connection connection;
  private final Queue<ByteBuf> arrived = new ArrayDeque<>();
  private long arrivedBytes;
  private long sentBytes;
  private int writesAtHome;
  private int writesOnTheirWay;
  private boolean ended;
  private boolean discarding;
  private @Nullable IOException readFailure;
  private @Nullable IOException writeFailure;
  private Runnable observer = () -> {};

  private Relay(Connection connection) {
    this.connection = connection;
  }

  /** Takes over an open connection, which no channel may use directly from now on. */
  static Relay of(Connection connection) {
    Relay relay = new Relay(connection);
    relay.atHome(() -> connection.observe(relay::mirror));
    return relay;
  }

  /** Sets who is told of changes, on the home's thread. */
  synchronized void observe(Runnable observer) {
    this.observer = observer;
  }

  /** Has the home do something and then {@link #mirror}, and returns false if it is gone. */
  private boolean atHome(Runnable task) {
    if (connection
        .home()
        .post(() -> {
          task.run();
          mirror();
        })) {
      return true;
    }
    synchronized (this) {
      IOException gone = Failures.ofLoopEnd();
      writeFailure = writeFailure == null ? gone : writeFailure;
      readFailure = ended ? readFailure : gone;
      ended = true;
      observer.run();
    }
    return false;
  }

  private synchronized void mirror() {
    try {
      readAhead();
    } catch (OutOfMemoryError e) {
      // It must cost this channel alone, and not its home.
      discarding = true;
      ended = true;
      readFailure = new IOException("no memory to relay the connection's bytes", e);
    }
    sentBytes = connection.sentBytes();
    writesAtHome = connection.pendingWrites();
    if (writeFailure == null) {
      writeFailure = connection.writeFailure();
    }
    if (!ended && connection.hasEnded()) {
      ended = true;
      readFailure = connection.readFailure();
    }
    observer.run();
  }

  private synchronized void readAhead() {
    ByteBufAllocator allocator = connection.home().allocator();
    while (!discarding && arrivedBytes < READ_AHEAD_BYTES && connection.isReadable()) {
      ByteBuf next = connection.take(allocator);
      if (next == null) {
        next = allocator.directBuffer(COPY_BYTES);
        connection.read(next);
      }
      arrived.add(next);
      // Counting the capacity bounds the memory, however little each buffer holds.
      arrivedBytes += next.capacity();
    }
  }

  @Override
  public synchronized void write(MemorySegment memory, ByteBuf owner) {
    writesOnTheirWay++;
    if (!atHome(() -> writeAtHome(memory, owner))) {
      owner.release();
    }
  }

  private void writeAtHome(MemorySegment memory, ByteBuf owner) {
    connection.write(memory, owner);
    synchronized (this) {
      writesOnTheirWay--;
      writesAtHome++;
    }
  }

  @Override
  public synchronized long sentBytes() {
    return sentBytes;
  }

  @Override
  public synchronized int pendingWrites() {
    return writesOnTheirWay + writesAtHome;
  }

  @Override
  public synchronized @Nullable IOException writeFailure() {
    return writeFailure;
  }

  @Override
  public void shutdownOutput() {
    atHome(connection::shutdownOutput);
  }

  @Override
  public synchronized boolean isReadable() {
    return !arrived.isEmpty();
  }

  @Override
  public synchronized @Nullable ByteBuf take(ByteBufAllocator allocator) {
    return arrived.isEmpty() ? null : next();
  }

  @Override
  public synchronized int read(ByteBuf target) {
    ByteBuf first = arrived.element();
    int count = Math.min(first.readableBytes(), target.writableBytes());
    target.writeBytes(first, count);
    if (!first.isReadable()) {
      next().release();
    }
    return count;
  }

  private ByteBuf next() {
    boolean wasFull = arrivedBytes >= READ_AHEAD_BYTES;
    ByteBuf first = arrived.remove();
    arrivedBytes -= first.capacity();
    if (wasFull) {
      atHome(() -> {});
    }
    return first;
  }

  @Override
  public synchronized boolean hasEnded() {
    return ended && arrived.isEmpty();
  }

  @Override
  public synchronized @Nullable IOException readFailure() {
    return readFailure;
  }

  @Override
  public void discardInput() {
    dropArrived();
    atHome(connection::discardInput);
  }

  @Override
  public void close(Farewell farewell) {
    dropArrived();
    atHome(() -> connection.close(farewell));
  }

  private synchronized void dropArrived() {
    discarding = true;
    arrived.forEach(ByteBuf::release);
    arrived.clear();
    arrivedBytes = 0;
  }
}
