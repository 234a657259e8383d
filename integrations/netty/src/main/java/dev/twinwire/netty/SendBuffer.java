package dev.twinwire.netty;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import io.netty.channel.FileRegion;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.channels.WritableByteChannel;
import java.util.ArrayList;
import java.util.List;

/**
 * What a socket's send buffer is: the bytes that have left Netty's queue and not yet this host. It
 * turns them into writes of a good size, and bounds them.
 */
final class SendBuffer {
  /** The most that is copied into one write. */
  private static final int PIECE_BYTES = 256 * 1024;

  /** Beyond this many writes, small messages wait in Netty's queue and then share one. */
  private static final int MOST_WRITES = 64;

  private final List<MemorySegment> gathered = new ArrayList<>();
  private int gatheredBytes;
  private long writtenBytes;
  private Pipe pipe;
  private ByteBufAllocator allocator;

  SendBuffer(Pipe pipe, ByteBufAllocator allocator) {
    this.pipe = pipe;
    this.allocator = allocator;
  }

  /** Goes on with the same stream, on another loop. */
  void move(Pipe pipe, ByteBufAllocator allocator) {
    this.pipe = pipe;
    this.allocator = allocator;
  }

  Pipe pipe() {
    return pipe;
  }

  /** Returns the length of all that it has taken. */
  long position() {
    return writtenBytes + gatheredBytes;
  }

  boolean hasRoom(int capacityBytes) {
    return position() - pipe.sentBytes() < capacityBytes && pipe.pendingWrites() < MOST_WRITES;
  }

  /** Takes a copy of some memory, which must stay as it is until the next {@link #flush}. */
  void copy(MemorySegment memory) {
    MemorySegment rest = memory;
    while (gatheredBytes + rest.byteSize() > PIECE_BYTES) {
      int length = PIECE_BYTES - gatheredBytes;
      gathered.add(rest.asSlice(0, length));
      gatheredBytes += length;
      rest = rest.asSlice(length);
      flush();
    }
    gathered.add(rest);
    gatheredBytes += (int) rest.byteSize();
  }

  /** Takes memory without a copy, and with it one reference to its owner. */
  void lend(MemorySegment memory, ByteBuf owner) {
    writtenBytes += memory.byteSize();
    pipe.write(memory, owner);
  }

  /** Takes the next piece of a region, and returns whether the region moved on. */
  boolean transfer(FileRegion region) throws IOException {
    long before = region.transferred();
    ByteBuf piece = allocator.directBuffer(Math.clamp(region.count() - before, 256, PIECE_BYTES));
    try {
      region.transferTo(new Sink(piece), before);
      if (!piece.isReadable()) {
        return region.transferred() > before;
      }
      lend(Segments.ofContiguous(piece, 0, piece.readableBytes()), piece.retain());
      return true;
    } finally {
      piece.release();
    }
  }

  /** Writes what it has gathered, as one piece. */
  void flush() {
    if (gatheredBytes == 0) {
      gathered.clear();
      return;
    }
    ByteBuf piece = null;
    try {
      piece = allocator.directBuffer(gatheredBytes);
      MemorySegment memory = Segments.ofContiguous(piece, 0, gatheredBytes);
      long offset = 0;
      for (int i = 0; i < gathered.size(); i++) {
        MemorySegment part = gathered.get(i);
        MemorySegment.copy(part, 0, memory, offset, part.byteSize());
        offset += part.byteSize();
      }
      lend(memory, piece);
      piece = null;
    } finally {
      gathered.clear();
      gatheredBytes = 0;
      if (piece != null) {
        piece.release();
      }
    }
  }

  /** Takes bytes until its buffer is full, as a socket that does not block would. */
  private record Sink(ByteBuf piece) implements WritableByteChannel {
    @Override
    public int write(ByteBuffer source) {
      int length = Math.min(source.remaining(), piece.writableBytes());
      piece.writeBytes(source.slice(source.position(), length));
      source.position(source.position() + length);
      return length;
    }

    @Override
    public boolean isOpen() {
      return true;
    }

    @Override
    public void close() {}
  }
}
