package dev.twinwire.verbs;

import dev.twinwire.spi.Access;
import dev.twinwire.spi.Host;
import dev.twinwire.spi.Region;
import dev.twinwire.spi.TransportException;
import dev.twinwire.spi.TransportException.Reason;
import dev.twinwire.verbs.Structs.Mr;
import java.lang.foreign.MemorySegment;
import java.lang.ref.Reference;
import java.util.Set;

/** An {@code ibv_mr}. It keeps no reference to its memory, so suspending it takes nothing. */
final class VerbsRegion extends Resource implements Region {
  /** The rights that need {@link Access#LOCAL_WRITE} on the region. */
  static final int REMOTE_CHANGE = Abi.IBV_ACCESS_REMOTE_WRITE | Abi.IBV_ACCESS_REMOTE_ATOMIC;

  final long handle;
  final VerbsDomain domain;
  final int flags;
  private final long address;
  private final long length;
  private final int localKey;
  private final int remoteKey;

  VerbsRegion(VerbsDomain domain, MemorySegment memory, Set<Access> access, long address) {
    super("region");
    this.domain = domain;
    flags = flags(access);
    this.address = address;
    length = memory.byteSize();
    check(memory, flags);
    handle = register(domain, memory, address, flags);
    localKey = Memory.getInt(handle + Mr.LKEY);
    remoteKey = Memory.getInt(handle + Mr.RKEY);
    use(domain);
  }

  private static long register(VerbsDomain domain, MemorySegment memory, long address, int flags) {
    long length = memory.byteSize();
    long largest = domain.device().limits().maxRegionBytes();
    if (length > largest) {
      throw new TransportException(
          Reason.NO_RESOURCES,
          "cannot register " + length + " bytes: the device's largest region has " + largest);
    }
    try {
      Result registered =
          address == memory.address()
              ? CFunction.IBV_REG_MR.call(domain.handle, address, length, flags)
              : CFunction.IBV_REG_MR_IOVA.call(
                  domain.handle, memory.address(), length, address, flags);
      if (registered.value() == 0) {
        throw refusal(registered.errno(), length);
      }
      return registered.value();
    } finally {
      Reference.reachabilityFence(memory);
    }
  }

  static int flags(Set<Access> access) {
    int flags = 0;
    for (Access right : access) {
      flags |=
          switch (right) {
            case LOCAL_WRITE -> Abi.IBV_ACCESS_LOCAL_WRITE;
            case REMOTE_READ -> Abi.IBV_ACCESS_REMOTE_READ;
            case REMOTE_WRITE -> Abi.IBV_ACCESS_REMOTE_WRITE;
            case REMOTE_ATOMIC -> Abi.IBV_ACCESS_REMOTE_ATOMIC;
            case BIND_WINDOW -> Abi.IBV_ACCESS_MW_BIND;
          };
    }
    return flags;
  }

  private static void check(MemorySegment memory, int flags) {
    boolean writable = (flags & Abi.IBV_ACCESS_LOCAL_WRITE) != 0;
    if (!memory.isNative()) {
      throw Result.invalid("heap memory cannot be registered; allocate it from an Arena");
    }
    if (!memory.scope().isAlive()) {
      throw new TransportException(Reason.BAD_MEMORY, "the memory's arena is closed");
    }
    if (memory.byteSize() == 0) {
      throw Result.invalid("a region cannot be empty");
    }
    if ((flags & REMOTE_CHANGE) != 0 && !writable) {
      throw Result.invalid("REMOTE_WRITE and REMOTE_ATOMIC need LOCAL_WRITE");
    }
    if (writable && memory.isReadOnly()) {
      throw new TransportException(
          Reason.BAD_MEMORY, "a read-only segment cannot be registered for writing");
    }
  }

  private static TransportException refusal(int errno, long length) {
    String action = "register " + length + " bytes";
    // Linux answers EPERM when the limit is 0.
    if (errno != Abi.ENOMEM && errno != Abi.EPERM) {
      return Result.failure(action, errno);
    }
    long limit = PinLimit.bytes();
    String cause =
        limit == Host.UNLIMITED
            ? "the device or the kernel has no room for it; register less at a time"
            : PinLimit.describe(limit) + " for all regions and queues together; " + PinLimit.REMEDY;
    return new TransportException(Reason.NO_RESOURCES, "cannot " + action + ": " + cause);
  }

  @Override
  public long address() {
    return address;
  }

  @Override
  public long length() {
    return length;
  }

  @Override
  public int localKey() {
    return localKey;
  }

  @Override
  public int remoteKey() {
    return remoteKey;
  }

  @Override
  VerbsDevice device() {
    return domain.device();
  }

  @Override
  void destroy() {
    CFunction.IBV_DEREG_MR.call(handle).checkDestroyed("a region");
  }

  @Override
  public String toString() {
    return "region of " + length + " bytes";
  }
}
