package dev.twinwire.tcp;

import dev.twinwire.spi.Access;
import org.jspecify.annotations.Nullable;

/** What a key stands for: rights on a range of a region. */
sealed interface Grant permits TcpRegion, TcpWindow {
  /**
   * Returns the region if this queue pair may use the range so, or else null.
   *
   * @param right the right that is needed, or null for a local read
   */
  @Nullable TcpRegion admit(long address, long length, @Nullable Access right, int queuePair);

  /** Returns whether one range lies within another, whatever numbers a peer made up. */
  static boolean contains(long base, long size, long address, long length) {
    return address >= base && length >= 0 && length <= size && address - base <= size - length;
  }
}
