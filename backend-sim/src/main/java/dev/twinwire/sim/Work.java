package dev.twinwire.sim;

import dev.twinwire.spi.Opcode;
import dev.twinwire.spi.WorkRequest;
import dev.twinwire.spi.WorkStatus;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import org.jspecify.annotations.Nullable;

/** The device's copy of a work request, which goes on to be its completion. Pooled. */
final class Work {
  private static final long[] NO_LONGS = {};
  private static final int[] NO_INTS = {};
  private static final byte[] NO_BYTES = {};

  long id;
  Opcode opcode = Opcode.PROBE;
  boolean signaled;
  boolean fenced;
  boolean hasImmediate;
  int immediate;
  long remoteAddress;
  int remoteKey;
  long operand;
  long swap;
  long length;
  long sequence;
  @Nullable SimWindow window;

  /** A bind that has been carried out, and completes after the work before it. */
  boolean bound;

  /** The next in the send queue. */
  @Nullable Work next;

  WorkStatus status = WorkStatus.SUCCESS;
  int queuePair;

  /** The queue in which polling this completion frees {@link #slotsHeld} places. */
  @Nullable Slots slots;

  int slotsHeld;

  private long[] addresses = NO_LONGS;
  private int[] lengths = NO_INTS;
  private int[] keys = NO_INTS;
  private int entries;
  private boolean inline;
  private byte[] inlineData = NO_BYTES;

  Work copyOf(WorkRequest request) {
    id = request.id();
    opcode = request.opcode();
    signaled = request.isSignaled();
    fenced = request.isFenced();
    hasImmediate = request.hasImmediate();
    immediate = request.immediate();
    remoteAddress = request.remoteAddress();
    remoteKey = request.remoteKey();
    operand = request.operand();
    swap = request.swap();
    length = request.totalLength();
    window = opcode == Opcode.BIND ? (SimWindow) request.window() : null;
    bound = false;
    next = null;
    slots = null;
    inline = request.isInline();
    if (inline) {
      copyInline(request);
    } else {
      copyScatter(request);
    }
    return this;
  }

  private void copyInline(WorkRequest request) {
    int bytes = request.inlineLength();
    if (inlineData.length < bytes) {
      inlineData = new byte[Math.max(bytes, 64)];
    }
    MemorySegment.copy(
        request.inlineMemory(),
        ValueLayout.JAVA_BYTE,
        request.inlineOffset(),
        inlineData,
        0,
        bytes);
  }

  private void copyScatter(WorkRequest request) {
    entries = request.entries();
    if (addresses.length < entries) {
      addresses = new long[entries];
      lengths = new int[entries];
      keys = new int[entries];
    }
    for (int i = 0; i < entries; i++) {
      addresses[i] = request.address(i);
      lengths[i] = request.length(i);
      keys[i] = request.localKey(i);
    }
  }

  boolean isAtomic() {
    return opcode == Opcode.COMPARE_AND_SWAP || opcode == Opcode.FETCH_AND_ADD;
  }

  /** Returns whether the answer carries data. */
  boolean fetches() {
    return opcode == Opcode.READ || isAtomic();
  }

  /** Returns whether all that it sends can be read. */
  boolean isReadable(SimDomain domain) {
    for (int i = 0; !inline && i < entries; i++) {
      if (lengths[i] > 0 && domain.local(keys[i], addresses[i], lengths[i], false) == null) {
        return false;
      }
    }
    return true;
  }

  /**
   * Moves one packet's bytes to or from the scatter list. Keys are checked now, not at the post.
   *
   * @return false if an entry that it touches is not allowed
   */
  boolean transfer(SimDomain domain, Packet packet, boolean write) {
    if (inline) {
      System.arraycopy(inlineData, (int) packet.offset, packet.data, 0, packet.bytes);
      return true;
    }
    long skip = packet.offset;
    int done = 0;
    for (int i = 0; i < entries && done < packet.bytes; i++) {
      if (skip >= lengths[i]) {
        skip -= lengths[i];
        continue;
      }
      int bytes = (int) Math.min(lengths[i] - skip, packet.bytes - done);
      SimRegion region =
          domain.process.temper().checksWholeEntries()
              ? domain.local(keys[i], addresses[i], lengths[i], write)
              : domain.local(keys[i], addresses[i] + skip, bytes, write);
      if (region == null) {
        return false;
      }
      region.dma(addresses[i] + skip, packet.data, done, bytes, write);
      done += bytes;
      skip = 0;
    }
    return true;
  }
}
