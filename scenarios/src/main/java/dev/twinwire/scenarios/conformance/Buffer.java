package dev.twinwire.scenarios.conformance;

import dev.twinwire.spi.Region;
import dev.twinwire.spi.Window;
import dev.twinwire.spi.WorkRequest;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;

/** A range of registered memory, and the requests that use it. */
record Buffer(MemorySegment memory, Region region, long address, int localKey, int remoteKey) {
  /** Changes both the index and the generation that devices pack into a key. */
  private static final int KEY_DAMAGE = 0x055A_A555;

  static Buffer of(MemorySegment memory, Region region) {
    return new Buffer(memory, region, region.address(), region.localKey(), region.remoteKey());
  }

  int length() {
    return (int) memory.byteSize();
  }

  Buffer slice(int offset, int length) {
    return new Buffer(
        memory.asSlice(offset, length), region, address + offset, localKey, remoteKey);
  }

  /** Returns this range as a request would name it with a wrong address. */
  Buffer shifted(int bytes) {
    return new Buffer(memory, region, address + bytes, localKey, remoteKey);
  }

  Buffer withWrongKeys() {
    return new Buffer(memory, region, address, localKey ^ KEY_DAMAGE, remoteKey ^ KEY_DAMAGE);
  }

  Buffer through(Window window) {
    return new Buffer(memory, region, address, localKey, window.remoteKey());
  }

  WorkRequest addTo(WorkRequest request) {
    return request.add(address, length(), localKey);
  }

  WorkRequest send(long id) {
    return addTo(Requests.emptySend(id));
  }

  WorkRequest receive(long id) {
    return addTo(Requests.emptyReceive(id));
  }

  WorkRequest writeTo(long id, Buffer remote) {
    return addTo(Requests.blank().write(id, remote.address, remote.remoteKey));
  }

  WorkRequest readFrom(long id, Buffer remote) {
    return addTo(Requests.blank().read(id, remote.address, remote.remoteKey));
  }

  WorkRequest fetchAndAdd(long id, Buffer remote, long addend) {
    return addTo(Requests.blank().fetchAndAdd(id, remote.address, remote.remoteKey, addend));
  }

  WorkRequest compareAndSwap(long id, Buffer remote, long expected, long swap) {
    return addTo(
        Requests.blank().compareAndSwap(id, remote.address, remote.remoteKey, expected, swap));
  }

  Buffer fill(byte[] bytes) {
    memory.copyFrom(MemorySegment.ofArray(bytes));
    return this;
  }

  byte[] bytes() {
    return memory.toArray(ValueLayout.JAVA_BYTE);
  }

  /** Returns the first 8 bytes as a number. */
  long word() {
    return memory.get(ValueLayout.JAVA_LONG_UNALIGNED, 0);
  }

  void expectCopyOf(Buffer source) {
    expectHolds(source.bytes());
  }

  void expectHolds(byte[] expected) {
    Check.bytes("the data", expected, bytes());
  }

  void expectZeros() {
    Check.bytes("memory that nothing should have touched", new byte[length()], bytes());
  }
}
