package dev.twinwire.tcp;

import dev.twinwire.spi.Access;
import dev.twinwire.spi.internal.Bytes;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A scatter list with a cursor: the only code that touches registered memory. It holds keys, not
 * regions, and checks key, right and range at every step. A step that returns false or null was
 * refused, or found the memory gone.
 */
final class Scatter {
  private static final VarHandle LONG = ValueLayout.JAVA_LONG.varHandle();

  private long[] addresses = new long[2];
  private int[] lengths = new int[2];
  private int[] keys = new int[2];
  private int entries;
  private @Nullable KeyTable table;
  private @Nullable Access right;
  private boolean remote;
  private int queuePair;
  private int entry;
  private int offset;
  private long fetched;

  /** Starts an empty list, whose entries need a right, or none to be read locally. */
  void reset(KeyTable table, @Nullable Access right, int queuePair) {
    if (this.table != table || this.right != right) {
      // Skipping the stores skips their write barriers.
      this.table = table;
      this.right = right;
      remote = right != null && right != Access.LOCAL_WRITE;
    }
    this.queuePair = queuePair;
    entries = 0;
    rewind();
  }

  /** Adds an entry. An empty one touches nothing, so its key does not matter. */
  void add(long address, int length, int key) {
    if (length == 0) {
      return;
    }
    if (entries == keys.length) {
      addresses = Arrays.copyOf(addresses, 2 * entries);
      lengths = Arrays.copyOf(lengths, 2 * entries);
      keys = Arrays.copyOf(keys, 2 * entries);
    }
    addresses[entries] = address;
    lengths[entries] = length;
    keys[entries++] = key;
  }

  void rewind() {
    entry = 0;
    offset = 0;
  }

  /** Returns whether the entries that hold the first bytes can be used now. */
  boolean isUsable(int bytes) {
    long covered = 0;
    for (int i = 0; i < entries && covered < bytes; covered += lengths[i++]) {
      if (region(i) == null) {
        return false;
      }
    }
    return true;
  }

  /** Copies the next bytes out of the list. */
  boolean gather(MemorySegment to, long at, int bytes) {
    return copy(to, at, bytes, false);
  }

  /** Copies bytes into the list. */
  boolean fill(MemorySegment from, long at, int bytes) {
    return copy(from, at, bytes, true);
  }

  private boolean copy(MemorySegment other, long at, int bytes, boolean inward) {
    for (int done = 0; done < bytes; ) {
      TcpRegion region = region(entry);
      if (region == null) {
        return false;
      }
      int step = Math.min(bytes - done, lengths[entry] - offset);
      long own = addresses[entry] + offset - region.address();
      try {
        if (inward) {
          MemorySegment.copy(other, at + done, region.memory(), own, step);
        } else {
          MemorySegment.copy(region.memory(), own, other, at + done, step);
        }
        Bytes.surfaceFault(region.memory());
      } catch (IllegalStateException | InternalError e) {
        // Another thread closed the arena just now, or a mapped file has shrunk.
        return false;
      }
      advance(step);
      done += step;
    }
    return true;
  }

  /** Returns the next bytes, up to the end of their entry, for a socket call. */
  @Nullable ByteBuffer view(int atMost) {
    TcpRegion region = region(entry);
    return region == null
        ? null
        : region.view(addresses[entry] + offset, Math.min(atMost, lengths[entry] - offset));
  }

  /** Moves the cursor within its entry. */
  void advance(int bytes) {
    offset += bytes;
    if (offset == lengths[entry]) {
      entry++;
      offset = 0;
    }
  }

  /** Runs an atomic on a list of 8 aligned bytes; {@link #fetched} then has the old value. */
  boolean update(boolean compare, long operand, long swap) {
    TcpRegion region = region(0);
    if (region == null) {
      return false;
    }
    MemorySegment memory = region.memory();
    long at = addresses[0] - region.address();
    try {
      fetched =
          compare
              ? (long) LONG.compareAndExchange(memory, at, operand, swap)
              : (long) LONG.getAndAdd(memory, at, operand);
      Bytes.surfaceFault(memory);
      return true;
    } catch (IllegalStateException | InternalError e) {
      return false;
    }
  }

  /** Returns the memory of a list of 8 bytes. */
  @Nullable MemorySegment word() {
    TcpRegion region = region(0);
    return region == null
        ? null
        : region.memory().asSlice(addresses[0] - region.address(), Long.BYTES);
  }

  long fetched() {
    return fetched;
  }

  private @Nullable TcpRegion region(int index) {
    Grant grant = Objects.requireNonNull(table).find(keys[index], remote);
    TcpRegion region =
        grant == null ? null : grant.admit(addresses[index], lengths[index], right, queuePair);
    return region != null && region.isUsable() ? region : null;
  }
}
