package dev.twinwire.tcp;

import dev.twinwire.spi.Access;
import dev.twinwire.spi.Window;
import java.util.EnumSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A remote key for part of a region, which works from the one queue pair that bound it. */
final class TcpWindow implements Window, Grant {
  private enum State {
    UNBOUND,
    BOUND,
    CLOSED
  }

  private final TcpRegion region;
  private final long address;
  private final long length;
  private final Set<Access> access =
      EnumSet.of(Access.REMOTE_READ, Access.REMOTE_WRITE, Access.REMOTE_ATOMIC);
  private final int key;
  private State state = State.UNBOUND;
  private int boundTo;

  TcpWindow(TcpRegion region, long address, long length, int key, Set<Access> access) {
    this.region = region;
    this.address = address;
    this.length = length;
    this.access.retainAll(access);
    this.key = key;
    region.domain().keys().add(key, true, this);
    region.domain().onKeyChanged(access);
  }

  /** Opens the window to a queue pair, and returns whether the rules allowed that. */
  boolean bind(TcpDomain domain, int queuePair) {
    boolean allowed =
        state == State.UNBOUND
            && domain == region.domain()
            && !region.isClosed()
            && region.allows(Access.BIND_WINDOW)
            && (region.allows(Access.LOCAL_WRITE) || !TcpDomain.letsPeersWrite(access))
            && length > 0
            && Grant.contains(region.address(), region.length(), address, length);
    if (allowed) {
      state = State.BOUND;
      boundTo = queuePair;
      region.windows().add(this);
    }
    return allowed;
  }

  @Override
  public @Nullable TcpRegion admit(long start, long bytes, @Nullable Access right, int queuePair) {
    boolean allowed =
        state == State.BOUND && queuePair == boundTo && right != null && access.contains(right);
    return allowed && Grant.contains(address, length, start, bytes) ? region : null;
  }

  @Override
  public int remoteKey() {
    return key;
  }

  @Override
  public void close() {
    if (state != State.CLOSED) {
      state = State.CLOSED;
      region.windows().remove(this);
      region.domain().keys().remove(key, true, this);
      region.domain().onKeyChanged(access);
      region.domain().dependents().remove(this);
    }
  }

  @Override
  public String toString() {
    return "a window of " + length + " bytes";
  }
}
