package dev.twinwire.scenarios.harness;

import dev.twinwire.Exposure;
import dev.twinwire.RemoteRegion;
import java.lang.foreign.MemorySegment;

/**
 * Both ends of a connection.
 *
 * @param a the end that connected
 * @param b the end that accepted
 */
public record Link(Side a, Side b) {
  private static final long TAG = 0x7E57_0000_0000_0001L;

  /** Returns the same connection, seen from its other end. */
  public Link reversed() {
    return new Link(b, a);
  }

  /** Sends a payload from one segment of a to another of b, and checks that it arrives. */
  public void transfer(MemorySegment from, MemorySegment into, long key) {
    Op receive = b.receive(TAG, Payload.guard(into));
    a.send(TAG, Payload.fill(from, key)).done();
    Check.equal(from.byteSize(), receive.done().length(), "the length received");
    Payload.verify(into.asSlice(0, from.byteSize()), key);
  }

  /** Fails unless a small and a large message get through in each direction. */
  public void verifyUsable() {
    for (int bytes : new int[] {24, 40_000}) {
      transfer(Payload.blank(bytes), Payload.blank(bytes), bytes);
      reversed().transfer(Payload.blank(bytes), Payload.blank(bytes), bytes + 1);
    }
  }

  /** Fails if either end copies meanwhile: memory without a registration would work that way. */
  public void withoutCopy(Runnable transfer) {
    long before = bytesCopied();
    transfer.run();
    Check.equal(0, bytesCopied() - before, "bytes copied");
  }

  private long bytesCopied() {
    return a.node().statistics().bytesCopied() + b.node().statistics().bytesCopied();
  }

  /** Sends a descriptor from b to a as a message, and returns what a makes of it. */
  public RemoteRegion share(Exposure exposureOfB) {
    byte[] descriptor = exposureOfB.descriptor();
    byte[] received = new byte[descriptor.length];
    Op receive = a.receive(TAG, MemorySegment.ofArray(received));
    b.send(TAG, MemorySegment.ofArray(descriptor)).done();
    receive.done();
    return RemoteRegion.of(received);
  }
}
