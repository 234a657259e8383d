package dev.twinwire.spark;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import io.netty.buffer.Unpooled;
import java.io.IOException;
import java.io.InputStream;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import org.apache.spark.network.buffer.ManagedBuffer;

/**
 * A fetched block of any size, as pieces of chunks.
 *
 * <p>Freed pool memory gets a new owner at once, and a thread such as the one that feeds a Python
 * worker may read on after its task has ended. So each read checks, under the lock, that the block
 * has not been freed.
 */
final class MemoryBlock extends ManagedBuffer {
  private final List<Chunk> chunks;
  private final List<MemorySegment> pieces;
  private final Consumer<MemoryBlock> onFree;
  private final long size;
  private int holders = 1;

  /** Takes over one hold on each chunk. */
  MemoryBlock(List<Chunk> chunks, List<MemorySegment> pieces, Consumer<MemoryBlock> onFree) {
    this.chunks = chunks;
    this.pieces = pieces;
    this.onFree = onFree;
    size = pieces.stream().mapToLong(MemorySegment::byteSize).sum();
  }

  @Override
  public long size() {
    return size;
  }

  @Override
  public synchronized ManagedBuffer retain() {
    if (holders > 0) {
      holders++;
    }
    return this;
  }

  @Override
  public synchronized ManagedBuffer release() {
    if (holders > 1) {
      holders--;
    } else {
      free();
    }
    return this;
  }

  /** Frees it, whoever holds it. May be repeated. */
  synchronized void free() {
    if (holders > 0) {
      holders = 0;
      chunks.forEach(Chunk::release);
      onFree.accept(this);
    }
  }

  @Override
  public InputStream createInputStream() {
    return new Stream();
  }

  @Override
  public ByteBuffer nioByteBuffer() throws IOException {
    return ByteBuffer.wrap(createInputStream().readNBytes(Math.toIntExact(size)));
  }

  @Override
  public Object convertToNetty() throws IOException {
    return Unpooled.wrappedBuffer(nioByteBuffer());
  }

  @Override
  public Object convertToNettyForSsl() throws IOException {
    return convertToNetty();
  }

  private final class Stream extends InputStream {
    private final byte[] one = new byte[1];
    private int index;
    private long offset;
    private long remaining = size;

    @Override
    public int read() {
      return read(one, 0, 1) < 0 ? -1 : Byte.toUnsignedInt(one[0]);
    }

    @Override
    public int read(byte[] to, int start, int length) {
      Objects.checkFromIndexSize(start, length, to.length);
      if (remaining == 0 && length > 0) {
        return -1;
      }
      int wanted = (int) Math.min(length, remaining);
      synchronized (MemoryBlock.this) {
        if (holders == 0) {
          // Spark would take an IOException for corruption, and blame the executor that sent it.
          throw new IllegalStateException("this shuffle block has been freed");
        }
        for (int done = 0; done < wanted; ) {
          done += copyFromPiece(to, start + done, wanted - done);
        }
      }
      remaining -= wanted;
      return wanted;
    }

    private int copyFromPiece(byte[] to, int start, int most) {
      MemorySegment piece = pieces.get(index);
      int count = (int) Math.min(most, piece.byteSize() - offset);
      MemorySegment.copy(piece, JAVA_BYTE, offset, to, start, count);
      offset += count;
      if (offset == piece.byteSize()) {
        index++;
        offset = 0;
      }
      return count;
    }

    @Override
    public int available() {
      return (int) Math.min(remaining, Integer.MAX_VALUE);
    }
  }
}
