package dev.twinwire.core.pin;

import dev.twinwire.spi.Region;
import java.lang.foreign.MemorySegment;

/**
 * A live registration. It does not keep its memory reachable.
 *
 * @param region the device's region
 * @param start the real address of its first byte
 * @param end the real address after its last
 * @param cost what it takes of the pin budget
 * @param address the device's address of its first byte
 * @param localKey the region's local key
 * @param remoteKey the region's remote key
 */
public record Pin(
    Region region, long start, long end, long cost, long address, int localKey, int remoteKey) {
  public Pin(Region region, MemorySegment memory, long cost) {
    this(
        region,
        memory.address(),
        memory.address() + memory.byteSize(),
        cost,
        region.address(),
        region.localKey(),
        region.remoteKey());
  }

  /** Translates a real address into the device's. */
  public long deviceAddress(long realAddress) {
    return address + (realAddress - start);
  }
}
