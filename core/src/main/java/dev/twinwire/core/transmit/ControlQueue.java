package dev.twinwire.core.transmit;

import dev.twinwire.core.wire.Wire;

/**
 * Grants, stops, aborts, cancels and a stream's credits that wait for a packet. They go before any
 * data and may use the reserved credit. Each belongs to a message that has cost a credit, so the
 * queue is bounded.
 */
public final class ControlQueue {
  private static final int WORDS = 4;

  private long[] words = new long[2 * WORDS];
  private int head;
  private int size;
  private long added;

  public boolean isEmpty() {
    return size == 0;
  }

  /** Returns a mark behind all that has been added. */
  public long mark() {
    return added;
  }

  public boolean hasWrittenUpTo(long mark) {
    return added - size / WORDS >= mark;
  }

  public void add(int type, long id) {
    add(type, id, 0, 0, 0, 0);
  }

  public void addGrant(long id, long length, long address, int key, int flags) {
    add(Wire.GRANT, id, length, address, key, flags);
  }

  /** Writes as many as can go, and returns whether that was all. */
  public boolean writeTo(Packets packets) {
    while (size > 0) {
      if (!packets.reserve(Wire.GRANT_FRAME_BYTES, true)) {
        return false;
      }
      long first = words[head];
      int type = (int) first & 0xFF;
      if (type == Wire.GRANT) {
        packets.writer.grant(
            words[head + 1],
            words[head + 2],
            words[head + 3],
            (int) (first >>> 32),
            (int) first >>> 8);
      } else {
        packets.writer.idFrame(type, words[head + 1]);
      }
      head = (head + WORDS) & (words.length - 1);
      size -= WORDS;
    }
    return true;
  }

  private void add(int type, long id, long length, long address, int key, int flags) {
    if (size == words.length) {
      long[] larger = new long[2 * size];
      System.arraycopy(words, head, larger, 0, size - head);
      System.arraycopy(words, 0, larger, size - head, head);
      words = larger;
      head = 0;
    }
    int at = (head + size) & (words.length - 1);
    words[at] = type | (long) flags << 8 | (long) key << 32;
    words[at + 1] = id;
    words[at + 2] = length;
    words[at + 3] = address;
    size += WORDS;
    added++;
  }
}
