package dev.twinwire.release.wire;

import dev.twinwire.Settings;
import dev.twinwire.Twinwire;
import java.lang.foreign.MemorySegment;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.SplittableRandom;

/** What both programs need: a context, and bytes that each process can work out for itself. */
final class Common {
  private Common() {}

  static Twinwire open() {
    return Twinwire.open(Settings.builder().backend(System.getProperty("backend", "tcp")).build());
  }

  static InetSocketAddress address(String hostAndPort) {
    String[] parts = hostAndPort.split(":", 2);
    return new InetSocketAddress(InetAddress.ofLiteral(parts[0]), Integer.parseInt(parts[1]));
  }

  static MemorySegment payload(long key, long length) {
    byte[] bytes = new byte[Math.toIntExact(length)];
    new SplittableRandom(key).nextBytes(bytes);
    return MemorySegment.ofArray(bytes);
  }

  static MemorySegment fill(MemorySegment memory, long key) {
    return memory.copyFrom(payload(key, memory.byteSize()));
  }

  static void verify(MemorySegment memory, long key, long length) {
    expect(-1L, memory.mismatch(payload(key, length)), "the first wrong byte of payload " + key);
  }

  static void expect(Object expected, Object actual, String what) {
    if (!expected.equals(actual)) {
      throw new AssertionError(what + " should be " + expected + ", but is " + actual);
    }
  }
}
