package dev.twinwire.scenarios.interop;

import java.lang.foreign.MemorySegment;
import java.nio.charset.StandardCharsets;

/** The text of each ping, which is fixed, so that both ends can check it. */
final class PingData {
  private static final int LETTERS = 'z' - 'A' + 1;

  private PingData() {}

  /** Returns a label, then the characters from A to z in a circle, then a zero byte. */
  static byte[] of(long ping, int bytes) {
    byte[] label = ("rdma-ping-" + ping + ": ").getBytes(StandardCharsets.US_ASCII);
    byte[] data = new byte[bytes];
    for (int i = 0; i < bytes - 1; i++) {
      data[i] = i < label.length ? label[i] : (byte) ('A' + (ping + i - label.length) % LETTERS);
    }
    return data;
  }

  static void verify(long ping, MemorySegment actual) {
    long offset = actual.mismatch(MemorySegment.ofArray(of(ping, (int) actual.byteSize())));
    if (offset >= 0) {
      throw new RpingException("ping " + ping + " has wrong data at byte " + offset);
    }
  }
}
