package dev.twinwire.tcp;

import dev.twinwire.spi.Access;
import dev.twinwire.spi.Region;
import java.lang.foreign.MemorySegment;
import java.lang.ref.WeakReference;
import java.nio.ByteBuffer;
import java.util.EnumSet;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A segment with a key. Nothing is pinned: the segment's own checks guard every access. */
final class TcpRegion implements Region, Grant {
  private final TcpDomain domain;
  private final long address;
  private final long length;
  private final Set<Access> access = EnumSet.noneOf(Access.class);
  private final int localKey;
  private final int remoteKey;
  private final Dependents windows = new Dependents();

  /** Null while suspended and after close. The view is made when it is first needed. */
  private @Nullable MemorySegment memory;

  private @Nullable ByteBuffer view;

  /** The way back from a suspension. They are kept, so that suspending allocates nothing. */
  private final WeakReference<MemorySegment> weakMemory;

  private @Nullable WeakReference<ByteBuffer> weakView;
  private boolean closed;

  TcpRegion(
      TcpDomain domain,
      MemorySegment memory,
      long address,
      int localKey,
      int remoteKey,
      Set<Access> access) {
    this.domain = domain;
    this.memory = memory;
    this.weakMemory = new WeakReference<>(memory);
    this.address = address;
    this.length = memory.byteSize();
    this.access.addAll(access);
    this.localKey = localKey;
    this.remoteKey = remoteKey;
    domain.keys().add(localKey, false, this);
    domain.keys().add(remoteKey, true, this);
    domain.onKeyChanged(access);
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
  public @Nullable TcpRegion admit(long start, long bytes, @Nullable Access right, int queuePair) {
    return (right == null || allows(right)) && Grant.contains(address, length, start, bytes)
        ? this
        : null;
  }

  boolean allows(Access right) {
    return access.contains(right);
  }

  /** Returns whether this thread can touch the memory now. */
  boolean isUsable() {
    return memory != null
        && memory.scope().isAlive()
        && memory.isAccessibleBy(Thread.currentThread());
  }

  /** Returns the memory of a region that {@link #isUsable}. */
  MemorySegment memory() {
    return Objects.requireNonNull(memory);
  }

  /** Returns the region's one buffer, set to a range, for a single socket call. */
  ByteBuffer view(long start, int bytes) {
    if (view == null) {
      view = memory().asByteBuffer();
      weakView = new WeakReference<>(view);
    }
    int offset = (int) (start - address);
    return view.limit(offset + bytes).position(offset);
  }

  @Override
  public void suspend() {
    Checks.open(closed, this);
    memory = null;
    view = null;
  }

  @Override
  public boolean resume() {
    Checks.open(closed, this);
    memory = weakMemory.get();
    view = weakView == null ? null : weakView.get();
    return memory != null;
  }

  @Override
  public void close() {
    if (!closed) {
      windows.requireNone(this);
      suspend();
      closed = true;
      domain.keys().remove(localKey, false, this);
      domain.keys().remove(remoteKey, true, this);
      domain.onKeyChanged(access);
      domain.dependents().remove(this);
    }
  }

  boolean isClosed() {
    return closed;
  }

  TcpDomain domain() {
    return domain;
  }

  Dependents windows() {
    return windows;
  }

  @Override
  public String toString() {
    return "a region of " + length + " bytes";
  }
}
