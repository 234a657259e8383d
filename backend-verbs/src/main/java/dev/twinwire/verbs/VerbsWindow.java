package dev.twinwire.verbs;

import dev.twinwire.spi.Access;
import dev.twinwire.spi.Window;
import dev.twinwire.verbs.Structs.Mw;
import dev.twinwire.verbs.Structs.SendWr;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A type 2 {@code ibv_mw}. */
final class VerbsWindow extends Resource implements Window {
  /**
   * A key's lowest byte is its user's to choose. mlx5 counts that byte up from key to key, so the
   * customary step of 1 could make a revoked key the next region's. This is the furthest step.
   */
  private static final int KEY_STEP = 0x80;

  private static final int REMOTE_RIGHTS = VerbsRegion.REMOTE_CHANGE | Abi.IBV_ACCESS_REMOTE_READ;

  private final VerbsRegion region;
  private final long address;
  private final long length;
  private final int flags;
  private final long handle;
  private final int remoteKey;
  private @Nullable VerbsQueuePair boundTo;
  private boolean revoked;

  VerbsWindow(
      VerbsDomain domain, VerbsRegion region, long address, long length, Set<Access> access) {
    super("window");
    this.region = region;
    this.address = address;
    this.length = length;
    flags = VerbsRegion.flags(access) & REMOTE_RIGHTS;
    if (region.domain != domain || (region.flags & Abi.IBV_ACCESS_MW_BIND) == 0) {
      throw Result.invalid("a window needs a region of the same domain that has BIND_WINDOW");
    }
    if ((flags & VerbsRegion.REMOTE_CHANGE) != 0
        && (region.flags & Abi.IBV_ACCESS_LOCAL_WRITE) == 0) {
      throw Result.invalid("a writable window needs a region that has LOCAL_WRITE");
    }
    long offset = address - region.address();
    Result.requireRange("a window's offset in its region", offset, 0, region.length() - 1);
    Result.requireRange("a window's length", length, 1, region.length() - offset);
    handle =
        Native.call(domain.device().operations.allocateWindow(), domain.handle, Abi.IBV_MW_TYPE_2)
            .pointer("create a window");
    remoteKey = Memory.getInt(handle + Mw.RKEY) ^ KEY_STEP;
    use(domain);
  }

  /** Tries to make one: bnxt_re's kernel driver advertises windows that its provider lacks. */
  static boolean canBeMade(long context) {
    Operations operations = Operations.of(context);
    if (operations.allocateWindow().address() == 0) {
      return false;
    }
    long domain = CFunction.IBV_ALLOC_PD.call(context).pointer("create a protection domain");
    long window = Native.call(operations.allocateWindow(), domain, Abi.IBV_MW_TYPE_2).value();
    if (window != 0) {
      Native.call(operations.deallocateWindow(), window);
    }
    CFunction.IBV_DEALLOC_PD.call(domain);
    return window != 0;
  }

  /** Returns why this queue pair cannot bind it, or null if it can. */
  @Nullable String objection(VerbsQueuePair pair) {
    if (!isOpen() || !region.isOpen()) {
      return "the window or its region is closed";
    }
    if (pair.domain != region.domain) {
      return "the window belongs to another domain";
    }
    return boundTo == null ? null : "a window is bound at most once";
  }

  /** Fills in the bind's part of an {@code ibv_send_wr}. */
  void encode(long request) {
    Memory.putLong(request + SendWr.BIND_MW, handle);
    Memory.putInt(request + SendWr.BIND_RKEY, remoteKey);
    Memory.putLong(request + SendWr.BIND_MR, region.handle);
    Memory.putLong(request + SendWr.BIND_ADDR, address);
    Memory.putLong(request + SendWr.BIND_LENGTH, length);
    Memory.putInt(request + SendWr.BIND_ACCESS, flags);
  }

  void onBindPosted(VerbsQueuePair pair) {
    boundTo = pair;
    pair.windows.add(this);
    use(region);
  }

  /** Frees the native window, which its queue pair's end makes useless anyway. */
  void revoke() {
    if (!revoked) {
      Native.call(device().operations.deallocateWindow(), handle).checkDestroyed("a window");
      revoked = true;
    }
  }

  @Override
  public int remoteKey() {
    return remoteKey;
  }

  @Override
  VerbsDevice device() {
    return region.device();
  }

  @Override
  void destroy() {
    revoke();
    if (boundTo != null) {
      boundTo.windows.remove(this);
    }
  }
}
