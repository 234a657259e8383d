package dev.twinwire.tcp;

import dev.twinwire.tcp.pipe.Switchboard;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;

/**
 * A device's socket buffers. A link borrows an output block for one write, and keeps it only while
 * its socket is full. When full sockets hold all the large blocks, the others get small ones, so
 * the total stays near 4 MiB however many peers stall.
 */
final class Buffers {
  static final int LARGE_BYTES = 256 * 1024;
  static final int SMALL_BYTES = 512;
  static final int LARGE_BLOCKS = 16;

  /** The same memory as a segment, for copies, and as a buffer, for the socket. */
  record Block(MemorySegment memory, ByteBuffer buffer) {
    int capacity() {
      return buffer.capacity();
    }
  }

  private final Switchboard switchboard;
  private final Block input;
  private final ArrayDeque<Block> large = new ArrayDeque<>();
  private final ArrayDeque<Block> small = new ArrayDeque<>();
  private final MemorySegment word;
  private int largeMade;

  Buffers(Switchboard switchboard) {
    this.switchboard = switchboard;
    this.input = allocate(LARGE_BYTES);
    this.word = switchboard.allocate(Long.BYTES);
  }

  /** Returns the block that all links read into. */
  Block input() {
    return input;
  }

  /** Returns 8 bytes that hold a value in the local byte order, until the next call. */
  MemorySegment word(long value) {
    word.set(ValueLayout.JAVA_LONG, 0, value);
    return word;
  }

  Block borrow() {
    if (!large.isEmpty()) {
      return large.pop();
    }
    if (largeMade < LARGE_BLOCKS) {
      largeMade++;
      return allocate(LARGE_BYTES);
    }
    return small.isEmpty() ? allocate(SMALL_BYTES) : small.pop();
  }

  void giveBack(Block block) {
    (block.capacity() == LARGE_BYTES ? large : small).push(block);
  }

  private Block allocate(int bytes) {
    MemorySegment memory = switchboard.allocate(bytes);
    return new Block(memory, memory.asByteBuffer());
  }
}
