package dev.twinwire.spi.internal;

import dev.twinwire.spi.Access;
import dev.twinwire.spi.Domain;
import dev.twinwire.spi.Region;
import dev.twinwire.spi.Window;
import java.lang.foreign.MemorySegment;
import java.util.Set;

/** A domain in which another device's addresses and keys mean what they do there. */
public interface Mirror extends Domain {
  /** Registers the memory of the other device's region, under its address and keys. */
  Region adopt(Region original, MemorySegment memory, Set<Access> access);

  /** Creates a window on an adopted region, under the key of the other device's window. */
  Window adopt(Window original, Region adopted, long address, long length, Set<Access> access);
}
