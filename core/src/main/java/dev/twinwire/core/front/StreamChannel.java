package dev.twinwire.core.front;

import dev.twinwire.RequestFailedException;
import dev.twinwire.Status;
import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.io.OutputStream;
import java.lang.foreign.MemorySegment;
import java.net.SocketTimeoutException;
import java.nio.ByteBuffer;
import java.nio.channels.ByteChannel;
import java.nio.channels.ClosedChannelException;

/** A shared stream in the JDK's terms: a blocking channel, and two streams on it. */
final class StreamChannel implements ByteChannel {
  @FunctionalInterface
  private interface Blocking {
    long run() throws InterruptedException;
  }

  private final FrontStream stream;

  StreamChannel(FrontStream stream) {
    this.stream = stream;
  }

  @Override
  public int read(ByteBuffer into) throws IOException {
    requireOpen();
    int count = into.hasRemaining() ? call(() -> stream.read(MemorySegment.ofBuffer(into))) : 0;
    into.position(into.position() + Math.max(count, 0));
    return count;
  }

  @Override
  public int write(ByteBuffer from) throws IOException {
    requireOpen();
    int count = from.remaining();
    call(() -> {
      stream.write(MemorySegment.ofBuffer(from));
      return 0;
    });
    from.position(from.limit());
    return count;
  }

  @Override
  public boolean isOpen() {
    return !stream.link.closedHere;
  }

  @Override
  public void close() throws IOException {
    if (isOpen()) {
      call(() -> {
        stream.close();
        return 0;
      });
    }
  }

  private void requireOpen() throws ClosedChannelException {
    if (!isOpen()) {
      throw new ClosedChannelException();
    }
  }

  private static int call(Blocking request) throws IOException {
    try {
      return (int) request.run();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw because(new InterruptedIOException("interrupted"), e);
    } catch (RequestFailedException e) {
      // A time-out with an effect has broken the stream, and is nothing to try again after.
      if (e.status().equals(Status.TIMED_OUT) && e.isSafeToRetry()) {
        throw because(new SocketTimeoutException(e.getMessage()), e);
      }
      throw e.status().equals(Status.CLOSED)
          ? because(new ClosedChannelException(), e)
          : new IOException(e.getMessage(), e);
    }
  }

  private static IOException because(IOException failure, Exception cause) {
    failure.initCause(cause);
    return failure;
  }

  final class Input extends InputStream {
    @Override
    public int read() throws IOException {
      byte[] one = new byte[1];
      return read(one, 0, 1) < 0 ? -1 : Byte.toUnsignedInt(one[0]);
    }

    @Override
    public int read(byte[] bytes, int offset, int length) throws IOException {
      return StreamChannel.this.read(ByteBuffer.wrap(bytes, offset, length));
    }

    @Override
    public int available() throws IOException {
      requireOpen();
      return (int) Math.min(stream.available(), Integer.MAX_VALUE);
    }

    @Override
    public void close() throws IOException {
      StreamChannel.this.close();
    }
  }

  final class Output extends OutputStream {
    private volatile boolean lastWriteFailed;

    @Override
    public void write(int value) throws IOException {
      write(new byte[] {(byte) value}, 0, 1);
    }

    @Override
    public void write(byte[] bytes, int offset, int length) throws IOException {
      ByteBuffer from = ByteBuffer.wrap(bytes, offset, length);
      try {
        StreamChannel.this.write(from);
        lastWriteFailed = false;
      } catch (InterruptedIOException leftOut) {
        lastWriteFailed = true;
        throw leftOut;
      }
    }

    @Override
    public void close() throws IOException {
      if (lastWriteFailed) {
        // The reader must not take what it has for all that was meant.
        stream.link.endpoint.abort();
      } else if (isOpen()) {
        call(this::shutDown);
      }
    }

    private long shutDown() throws InterruptedException {
      try {
        stream.shutdownOutput();
      } catch (RequestFailedException e) {
        // A peer that has closed needs no end, and either side may be the first to close.
        if (!e.status().equals(Status.PEER_CLOSED)) {
          throw e;
        }
      }
      return 0;
    }
  }
}
